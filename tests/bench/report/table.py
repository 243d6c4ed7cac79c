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

    def write_into(self, folder: Path) -> None:
        opening = f"<!-- {self.key} -->\n"
        pages = [page for page in folder.glob("*.md") if opening in page.read_text()]
        if len(pages) != 1:
            raise Failure(f"{len(pages)} pages in {folder} have a place for '{self.key}'")
        pages[0].write_text(re.sub(re.escape(opening) + ".*?(?=<!-- end -->)",
                                   lambda _: f"{opening}\n{self.markdown()}\n",
                                   pages[0].read_text(), flags=re.DOTALL))
