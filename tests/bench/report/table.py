"""Figures, their limits, and their form in Markdown."""

import re
from dataclasses import dataclass, field
from pathlib import Path


class Failure(Exception):
    """A figure could not be taken, or written down."""


@dataclass
class Table:
    key: str  # of its place in the page
    headings: list[str]
    rows: list[list[str]] = field(default_factory=list)
    verdicts: list[bool] = field(default_factory=list)

    def add(self, *cells: str, met: bool | None = None) -> None:
        if met is not None:
            self.verdicts.append(met)
            cells += ("met" if met else "**missed**",)
        self.rows.append([*cells] + [""] * (len(self.headings) - len(cells)))

    def markdown(self) -> str:
        widths = [max(3, *map(len, column)) for column in zip(self.headings, *self.rows)]
        lines = [self.headings, ["-" * width for width in widths], *self.rows]
        return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)

    def write_into(self, page: Path) -> None:
        opening = f"<!-- {self.key} -->\n"
        text, places = re.subn(re.escape(opening) + ".*?(?=<!-- end -->)",
                               lambda _: f"{opening}\n{self.markdown()}\n", page.read_text(),
                               flags=re.DOTALL)
        if not places:
            raise Failure(f"{page} has no place for '{self.key}'")
        page.write_text(text)
