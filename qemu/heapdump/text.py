"""Answers as lines of text, for the command line, GDB and the page."""

from collections.abc import Callable

from .capture import DumpError
from .census import Census
from .heap import GUESS, SPACE_NAMES, UNREADABLE, Heap
from .paths import Paths

SHOWN_BYTES = 64
SHOWN_OBJECTS = 10

# Gives an address outside the heap a name.
Namer = Callable[[int], str]


def printable(text: str) -> str:
    """Names come from the target, and must not steer a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def node_name(heap: Heap, node: int) -> str:
    return f"{heap.name[node]} {heap.address[node]:#x}"


def step(heap: Heap, link: int, namer: Namer) -> str:
    holder = heap.holder(link)
    if holder in heap.objects:
        place = f"{node_name(heap, holder)} {heap.label(link)}"
    elif heap.item[link]:
        place = f"{heap.name[holder]} at {namer(heap.address[holder] + heap.item[link] - 1)}"
    else:
        place = heap.name[holder]
    return place + (" (a guess)" if heap.strength[link] == GUESS else "")


def why(paths: Paths, node: int, namer: Namer = hex) -> list[str]:
    heap, path = paths.heap, paths.path(node)
    if not path.first and heap.opaque:
        return [f"no listed root reaches {node_name(heap, node)}, but these may keep it: "
                + ", ".join(heap.opaque)]
    if not path.first:
        return [f"no root reaches {node_name(heap, node)}: it is garbage"]
    lines = [step(heap, link, namer) for link in path.first]
    if path.skipped:
        lines.append(f"... {path.skipped} more links")
    lines += [step(heap, link, namer) for link in path.last] + [node_name(heap, node)]
    return lines[:1] + [f"-> {line}" for line in lines[1:]]


def contents(heap: Heap, node: int) -> list[str]:
    data = heap.contents.get(node, b"")
    lines = []
    for at in range(0, min(len(data), SHOWN_BYTES), 16):
        row = data[at:at + 16]
        letters = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)
        lines.append(f"+{at:<3} {row.hex(' '):47}  {letters}")
    return lines


def no_object(heap: Heap, address: int) -> str:
    bank = heap.bank_around(address)
    if not bank:
        return f"{address:#x} is outside Lull's memory"
    for space in bank.spaces:
        if 0 <= address - space.start < space.size:
            return (f"{address:#x} is in no object, but in {space.size} bytes from "
                    f"{space.start:#x}: {SPACE_NAMES[space.use]}")
    return f"{address:#x} is in Lull's own tables"


def what(census: Census, address: int) -> list[str]:
    heap, node = census.heap, census.heap.object_around(address)
    if node is None:
        return [no_object(heap, address)]
    offset, owner = address - heap.address[node], heap.place(address)
    return [f"{address:#x} is {f'{offset} bytes into ' if offset else ''}{node_name(heap, node)}: "
            f"{heap.size[node]} bytes, retaining {census.retained[node]}"
            f"{f', in {owner}' if owner else ''}"
            f"{', permanent' if node in heap.permanent else ''}"] + contents(heap, node)


def explain(census: Census, address: int, namer: Namer = hex) -> list[str]:
    node = census.heap.object_around(address)
    return what(census, address) + ([] if node is None else why(census.paths, node, namer))


def summary(heap: Heap) -> list[str]:
    lines = [f"{heap.bits}-bit heap after {heap.cycles} cycles, with {len(heap.objects)} objects"
             f"{', from a stopped system' if heap.stopped else ''}",
             "bytes: " + ", ".join(f"{size} {name}" for name, size in heap.totals().items())]
    if roles := heap.bytes_by_role():
        lines.append("objects in regions: "
                     + ", ".join(f"{size} {role}" for role, size in roles.items()))
    if heap.opaque:
        lines.append(f"what only these keep counts as garbage: {', '.join(heap.opaque)}")
    if heap.space(UNREADABLE):
        lines.append(f"Lull's tables are damaged: {heap.space(UNREADABLE)} bytes are unreadable")
    return lines


def types(census: Census) -> list[str]:
    return summary(census.heap) + ["  retained      bytes    objects    garbage  type"] + [
        f"{entry.retained:10} {entry.size:10} {entry.count:10} {entry.garbage:10}  {entry.name}"
        for entry in census.types]


def largest(census: Census, name: str) -> list[str]:
    if name not in census.by_name:
        raise DumpError(f"no object has the type '{name}'")
    return ["  retained  object"] + [f"{census.retained[node]:10}  {node_name(census.heap, node)}"
                                     for node in census.largest(name, SHOWN_OBJECTS)]
