"""Finds the dumps in a console's log, and checks their lines."""

import re
import zlib
from dataclasses import dataclass, field

VERSION = 1
MARK = b"@lull "
LINE = re.compile(MARK + rb"(?:dump (\d{1,9})|([0-9a-f]{1,16}) ([\w.-]+) ([0-9a-f]{8}))")
TERMINAL_CODES = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)")
LINE_END = re.compile(rb"\r+\n?")


class DumpError(Exception):
    """Its message is for the user."""


@dataclass
class Found:
    """One dump's digits. Of a dump with a problem, only `where` and `problem` mean anything."""

    where: str
    problem: str = ""
    ended: bool = False
    crc: int = 0
    lines: list[bytes] = field(default_factory=list)


class Scanner:
    def __init__(self, name: str, capture: bytes) -> None:
        self.name = name
        self.text = LINE_END.sub(b"\n", TERMINAL_CODES.sub(b"", capture.replace(b"\0", b"")))
        self.found: list[Found] = []
        self.read_to = 0  # the end of the last line that matched
        self.counted = (0, 1)  # an offset and its line number; places are asked for in order

    def place(self, offset: int) -> str:
        start, line = self.counted
        self.counted = (offset, line + self.text.count(b"\n", start, offset))
        return f"{self.name}:{self.counted[1]}"

    def close(self) -> None:
        if self.found and not (self.found[-1].ended or self.found[-1].problem):
            self.found[-1].problem = f"is cut off after {self.place(self.read_to)}"

    def begin(self, offset: int, problem: str) -> None:
        self.close()
        self.found.append(Found(self.place(offset), problem))

    def gap(self, offset: int, missing: int) -> str:
        garbled = self.text.find(MARK, self.read_to, offset)
        if garbled >= 0:
            return f"is damaged at {self.place(garbled)}: the line is garbled"
        what = f"{missing} of its lines went missing before" if missing > 0 else "out of order"
        return f"is damaged at {self.place(offset)}: {what} here"

    def add(self, offset: int, number: int, digits: bytes, crc: int) -> None:
        dump = self.found[-1] if self.found else None
        if dump and number == len(dump.lines) and crc == dump.crc:
            return  # two consoles on one line print everything twice
        if not dump or dump.ended:
            self.begin(offset, "has lost its beginning")
        dump = self.found[-1]
        dump.ended = digits.endswith(b".")
        if dump.problem:
            return
        if number != len(dump.lines) + 1:
            dump.problem = self.gap(offset, number - len(dump.lines) - 1)
        elif zlib.crc32(digits, dump.crc) != crc:
            dump.problem = f"is damaged at {self.place(offset)}: the checksum is wrong"
        else:
            dump.crc = crc
            dump.lines.append(digits)

    def scan(self) -> list[Found]:
        previous = b""
        for line in LINE.finditer(self.text):
            version, number, digits, crc = line.groups()
            if not version:
                self.add(line.start(), int(number, 16), digits, int(crc, 16))
            elif line[0] != previous:
                self.begin(line.start(), "" if int(version) == VERSION else
                           f"has format version {int(version)}, and this tool knows only "
                           f"{VERSION}; use the one from the Lull that wrote it")
            previous, self.read_to = line[0], line.end()
        self.close()
        return self.found


def find_dumps(name: str, capture: bytes) -> list[Found]:
    return Scanner(name, capture).scan()
