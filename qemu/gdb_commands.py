"""Lull's commands for GDB: `source` this file. The program must be linked with
-Wl,-u,lull_dump_to_debugger, which these commands call on the halted target."""

import sys
from collections.abc import Callable
from pathlib import Path

import gdb  # type: ignore[import]

sys.path.insert(0, str(Path(__file__).resolve().parent))
from heapdump import text  # noqa: E402
from heapdump.capture import DumpError, find_dumps  # noqa: E402
from heapdump.census import Census  # noqa: E402
from heapdump.decode import decode  # noqa: E402


class Collector(gdb.Breakpoint):  # type: ignore[misc]
    """Picks up each batch of the dump's text, and lets the target run on."""

    def __init__(self) -> None:
        super().__init__("lull_debugger_collects", internal=True)
        self.texts: dict[int, bytes] = {}
        self.failure: gdb.error | None = None

    def stop(self) -> bool:
        """To stop, or to raise, would leave the target inside the call."""
        try:
            words = gdb.parse_and_eval("(void **)&lull_debugger_batch")
            number, length = int(words[0]), int(words[1])
            if length:
                self.texts[number] = bytes(gdb.selected_inferior().read_memory(words + 2, length))
        except gdb.error as error:
            self.failure = error
        return False


def take_dump(contents: bool) -> bytes:
    if not gdb.selected_inferior().pid:
        raise DumpError("there is no target to look at")
    if "lull_dump_to_debugger" not in gdb.execute(
            "info functions -q ^lull_dump_to_debugger$", to_string=True):
        raise DumpError("link the program with -g -Wl,-u,lull_dump_to_debugger")
    in_the_way = [point for point in gdb.breakpoints() if point.enabled]
    collector = Collector()
    try:
        for point in in_the_way:
            point.enabled = False
        if status := gdb.parse_and_eval(f"lull_dump_to_debugger({int(contents)})"):
            raise DumpError(f"the target answered {status}")
        if collector.failure:
            raise collector.failure
        return b"".join(collector.texts.values())
    finally:
        collector.delete()
        for point in in_the_way:
            point.enabled = True


class Target:
    """One dump serves all questions, until the target runs or its memory is changed."""

    def __init__(self) -> None:
        self.known: Census | None = None
        gdb.events.cont.connect(self.forget)
        gdb.events.memory_changed.connect(self.forget)
        gdb.events.exited.connect(self.forget)

    def forget(self, _event: object) -> None:
        self.known = None

    def census(self) -> Census:
        if not self.known:
            self.known = Census(decode(find_dumps("target", take_dump(False))[0]))
        return self.known


TARGET = Target()


def address_of(expression: str) -> int:
    if not expression:
        raise DumpError("give an address, or an expression such as a pointer's name")
    pointer = gdb.lookup_type("void").pointer()
    return int(gdb.parse_and_eval(expression).cast(pointer))


def with_symbol(address: int) -> str:
    return str(gdb.execute(f"output/a {address:#x}", to_string=True)).strip()


def what(expression: str) -> list[str]:
    """Say what lies at an address.
Usage: lull what EXPRESSION"""
    address = address_of(expression)
    return text.what(TARGET.census(), address)


def why(expression: str) -> list[str]:
    """Show the path from a root to the object at an address.
Usage: lull why EXPRESSION"""
    address = address_of(expression)
    return text.explain(TARGET.census(), address, with_symbol)


def list_heap(name: str) -> list[str]:
    """List the types by retained size, or the objects of one type that retain most.
Usage: lull list [TYPE]"""
    return text.largest(TARGET.census(), name) if name else text.types(TARGET.census())


def dump(arguments: str) -> list[str]:
    """Add a heap dump to the end of a file, for qemu/heap.py.
Usage: lull dump FILE [contents]"""
    words = gdb.string_to_argv(arguments)
    if not words or words[1:] not in ([], ["contents"]):
        raise DumpError("usage: lull dump FILE [contents]")
    with Path(words[0]).expanduser().open("ab") as file:
        file.write(take_dump(len(words) > 1))
    return [f"added a dump to {words[0]}"]


class Command(gdb.Command):  # type: ignore[misc]
    def __init__(self, name: str, answer: Callable[[str], list[str]], completer: int) -> None:
        self.__doc__ = answer.__doc__
        self.answer = answer
        super().__init__(f"lull {name}", gdb.COMMAND_DATA, completer)

    def invoke(self, arguments: str, _from_terminal: bool) -> None:
        self.dont_repeat()
        try:
            print("\n".join(map(text.printable, self.answer(arguments.strip()))))
        except (DumpError, OSError, gdb.error) as error:
            raise gdb.GdbError(str(error)) from None


class Prefix(gdb.Command):  # type: ignore[misc]
    """Look inside Lull's heap."""


Prefix("lull", gdb.COMMAND_DATA, prefix=True)
Command("what", what, gdb.COMPLETE_EXPRESSION)
Command("why", why, gdb.COMPLETE_EXPRESSION)
Command("list", list_heap, gdb.COMPLETE_NONE)
Command("dump", dump, gdb.COMPLETE_FILENAME)
