#!/usr/bin/env python3
"""Cuts the manual's C and C++ samples into files, for the programs in this folder to include.

Each paragraph of a sample becomes PAGE/HEADING-N.inc, counted from 1 under its heading. A paragraph
that its page's program does not include is an error, so no sample goes untested."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).parent
PIECE = re.compile(r"^#+ (?P<heading>.*)$|^```(?P<language>\w*)\n(?P<code>(?s:.*?))^```$", re.M)


def paragraphs(page: Path) -> Iterator[tuple[str, str]]:
    text = page.read_text()
    counts: Counter[str] = Counter()
    heading = ""
    for piece in PIECE.finditer(text):
        if piece["heading"]:
            heading = "-".join(re.findall("[a-z]+", piece["heading"].lower()))
        elif piece["language"] in ("c", "cpp"):
            line = text.count("\n", 0, piece.start("code")) + 1
            for code in piece["code"].split("\n\n"):
                counts[heading] += 1
                name = f"{page.stem}/{heading}-{counts[heading]}.inc"
                yield name, f'#line {line} "{page}"\n{code}\n'
                line += code.count("\n") + 2


def main(folder: Path, pages: list[Path]) -> Iterator[str]:
    programs = "".join(path.read_text() for path in HERE.rglob("*.c*"))
    for page in pages:
        for name, code in paragraphs(page):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(code)
            if f'#include "{name}"' not in programs:
                yield f"{page}: no program in {HERE.name}/ includes the sample {name}"


if __name__ == "__main__":
    sys.exit("\n".join(main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])) or None)
