#!/usr/bin/env python3
"""Checks that each link between the manual's pages and the project's files leads somewhere."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken(page: Path) -> Iterator[str]:
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: nothing is at {name}#{anchor}"


if __name__ == "__main__":
    sys.exit("\n".join(line for name in sys.argv[1:] for line in broken(Path(name))) or None)
