#!/usr/bin/env python3
"""Fails if a linked image has code that was built without Lull's plugin, and is not listed.

Such code stores pointers with no barrier. Lull itself, the C library and the compiler's run-time
library need not be listed. Link with -Wl,-Map=MAP, and check the image before it is stripped."""

import argparse
import re
import struct
import sys
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

ALWAYS_ALLOWED = [
    "liblull.a", "liblull-gc.a", "liblull-malloc.a", "lull.o", "lull-gc.o", "lull-malloc.o",
    "libc.a", "libc_nano.a", "libc_nonshared.a", "libg.a", "libg_nano.a", "libm.a", "libm-[0-9]*.a",
    "libsemihost.a", "libdummyhost.a", "librdimon.a", "librdimon_nano.a", "libnosys.a",
    "libgcc.a", "libgcc_eh.a", "libatomic.a", "libclang_rt.*",
    "crt[01in].o", "[Sr]crt1.o", "crt0-*.o", "rdimon-crt0.o", "crtbegin*.o", "crtend*.o",
    "libc.so.*", "libm.so.*", "libpthread.so.*", "libgcc_s.so.*", "libatomic.so.*", "ld-linux*",
    "linker stubs", "<internal>"]
# What the compiler makes of a function's code, or adds, after the plugin has run.
MADE_LATER = re.compile(r"OUTLINED_FUNCTION_|__llvm_|[a-z]san\.module_|.*\.cold(\.\d+)?$")

# In a map: the heading of an output section, and one object's piece of that.
HEX = r"([0-9a-f]+)"
GNU_OUTPUT = re.compile(rf"^([^\s(]+)\s+0x{HEX} +0x{HEX}", re.M)
GNU_INPUT = re.compile(rf"^ ([^\s*]\S*)\s+0x{HEX} +0x{HEX} (\S.*)$", re.M)
LLD_LINE = re.compile(rf"^ *{HEX} +[0-9a-f]+ +{HEX} +\d+ (?:(\S+)| {{8}}(.+):\((.+)\))$", re.M)

EXECUTABLE, FUNCTION, NEEDED, ARM = 4, 2, 1, 40


class BadInput(Exception):
    pass


@dataclass
class Section:
    flags: int
    address: int
    data: bytes


@dataclass
class Code:
    name: str  # of a function, or of an input section
    start: int
    size: int
    file: str = ""


class Image:
    def __init__(self, path: Path):
        data = path.read_bytes()
        if data[:4] != b"\x7fELF":
            raise BadInput(f"{path} is no ELF file; check the image before it is converted")
        self.order = "<" if data[5] == 1 else ">"
        self.word = "Q" if data[4] == 2 else "I"
        _, self.machine, _, _, _, table, _, _, _, _, size, count, names = self.unpack(
            "HHIWWWIHHHHHH", data, 16)
        headers = [self.unpack("IIWWWW", data, table + i * size) for i in range(count)]
        self.sections = {
            text_at(data, headers[names][4] + name): Section(flags, address, data[at:at + length])
            for name, _, flags, address, at, length in headers}
        if ".symtab" not in self.sections:
            raise BadInput(f"{path} has no symbols; check it before it is stripped")

    def layout(self, letters: str) -> str:
        return self.order + letters.replace("W", self.word)

    def unpack(self, letters: str, data: bytes, at: int) -> tuple[int, ...]:
        return struct.unpack_from(self.layout(letters), data, at)

    def entries(self, section: str, letters: str) -> Iterator[tuple[int, ...]]:
        if section in self.sections:
            yield from struct.iter_unpack(self.layout(letters), self.sections[section].data)

    def functions(self) -> Iterator[Code]:
        is_wide = self.word == "Q"
        for entry in self.entries(".symtab", "IBBHQQ" if is_wide else "IIIBBH"):
            start, size, kind = (entry[4], entry[5], entry[1]) if is_wide else entry[1:4]
            if kind & 15 == FUNCTION and size:
                yield Code(text_at(self.sections[".strtab"].data, entry[0]),
                           start & ~1 if self.machine == ARM else start, size)

    def marks(self) -> list[int]:
        """An address in each function that the plugin has seen; 0 for one that was dropped."""
        return sorted(address for address, in self.entries(".debug_lull", "W") if address)

    def libraries(self) -> list[str]:
        return [text_at(self.sections[".dynstr"].data, name)
                for tag, name in self.entries(".dynamic", "WW") if tag == NEEDED]


def text_at(data: bytes, at: int) -> str:
    return data[at:data.index(0, at)].decode(errors="replace")


def lines_of_map(text: str) -> list[Code]:
    """In order; an output section has no file."""
    if lld := LLD_LINE.findall(text):
        return [Code(output or name, int(start, 16), int(size, 16), file)
                for start, size, output, file, name in lld]
    found = sorted([*GNU_OUTPUT.finditer(text), *GNU_INPUT.finditer(text)], key=re.Match.start)
    return [Code(line[1], int(line[2], 16), int(line[3], 16), *line.groups()[3:]) for line in found]


def pieces_of_code(image: Image, path: Path) -> list[Code]:
    unseen = {name: (section.address, len(section.data)) for name, section in image.sections.items()
              if section.flags & EXECUTABLE and section.data}
    pieces = []
    is_code = False
    for line in lines_of_map(path.read_text(errors="replace")):
        if not line.file:
            if is_code := unseen.get(line.name) == (line.start, line.size):
                del unseen[line.name]
        elif is_code and line.size:
            pieces.append(line)
    if unseen:
        raise BadInput(f"{path} is not the map of this image; link again, with -Wl,-Map={path}")
    return pieces


def unguarded(image: Image, pieces: list[Code]) -> Iterator[Code]:
    """By function, since one object may have been made of several, as by link-time optimisation."""
    marks = image.marks()
    functions = sorted(image.functions(), key=lambda function: function.start)
    starts = [function.start for function in functions]
    for piece in pieces:
        inside = functions[bisect_left(starts, piece.start):
                           bisect_left(starts, piece.start + piece.size)]
        for code in inside or ([piece] if piece.name.startswith(".text") else []):
            if (bisect_left(marks, code.start) == bisect_left(marks, code.start + code.size)
                    and not MADE_LATER.match(code.name)):
                yield Code(code.name, code.start, code.size, piece.file)


def is_listed(code: Code, patterns: list[str]) -> bool:
    """An archive's member is written as archive(member), and x.c.o counts as x.o too."""
    path, _, member = code.file.removesuffix(")").partition("(")
    names = {code.name, code.file, path, member}
    names |= {"/".join(Path(path).parts[i:]) for i in range(len(Path(path).parts))}
    names |= {re.sub(r"\.c\.o(bj)?$", ".o", name) for name in names}
    return any(fnmatchcase(name, pattern) for name in names if name for pattern in patterns)


def faults(image: Image, map_file: Path, patterns: list[str]) -> Iterator[str]:
    by_file: dict[str, list[str]] = {}
    for code in unguarded(image, pieces_of_code(image, map_file)):
        if not is_listed(code, patterns):
            by_file.setdefault(code.file, []).append(code.name)
    for file, names in by_file.items():
        more = f", and {len(names) - 5} more" if len(names) > 5 else ""
        yield f"{file}: built without Lull's plugin: {', '.join(names[:5])}{more}"
    for library in image.libraries():
        if not is_listed(Code("", 0, 0, library), patterns):
            yield f"{library}: a shared library, which must be checked by itself"


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__, fromfile_prefix_chars="@")
    parser.add_argument("image", type=Path)
    parser.add_argument("map", type=Path, help="from GNU ld or lld")
    parser.add_argument("allowed", nargs="*", metavar="ALLOWED",
                        help="an object, archive, library or function that may lack the barrier; "
                             "* and ? are wild, and @FILE has one on each line")
    arguments = parser.parse_args()
    try:
        image = Image(arguments.image)
        if not image.marks():
            raise BadInput(f"nothing in {arguments.image} was built with Lull's plugin, or its "
                           "debugging sections have been stripped")
        found = list(faults(image, arguments.map, ALWAYS_ALLOWED + arguments.allowed))
    except (BadInput, OSError) as error:
        return f"error: {error}"
    except (struct.error, IndexError, ValueError):
        return f"error: {arguments.image} is damaged"
    advice = ("error: build those with -fplugin=lull-plugin.so; or list each that stores heap "
              "pointers only in its own statics and blocks")
    return "\n".join([*found, advice]) if found else None


if __name__ == "__main__":
    sys.exit(main())
