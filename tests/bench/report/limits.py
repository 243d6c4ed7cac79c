"""Reads tests/bounds/limits.txt."""

import re
from dataclasses import dataclass
from pathlib import Path

from table import Failure

PATH = Path(__file__).resolve().parents[2] / "bounds/limits.txt"
ROW = re.compile(r"(pauses|server|gap|goal|size|stack|counts|malloc|room|duktape) +(\S+) +(\S+) +"
                 r"(>=)?(\d[\d,]*|\d+(?:\.\d+)?%) +(.+)")


@dataclass(frozen=True)
class Limit:
    suite: str
    build: str
    figure: str
    is_floor: bool
    written: str
    name: str

    @property
    def value(self) -> float:
        if self.written.endswith("%"):
            return float(self.written[:-1]) / 100
        return int(self.written.replace(",", ""))

    def allows(self, value: float) -> bool:
        return value >= self.value if self.is_floor else value <= self.value

    def show(self, value: float) -> str:
        return f"{value:.1%}" if self.written.endswith("%") else f"{value:,}"


def limits(*suites: str) -> list[Limit]:
    """The rows of these suites. A line that cannot be read is an error, or no test would see it."""
    rows = []
    for number, line in enumerate(PATH.read_text().splitlines(), 1):
        if match := ROW.fullmatch(line):
            suite, build, figure, sign, written, name = match.groups()
            rows.append(Limit(suite, build, figure, bool(sign), written, name))
        elif line and not line.startswith("#"):
            raise Failure(f"{PATH.name}:{number}: expected a known suite, a build, a figure, "
                          "a limit and a name")
    return [row for row in rows if row.suite in suites]
