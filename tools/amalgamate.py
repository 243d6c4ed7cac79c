#!/usr/bin/env python3
"""Joins C files into one, with each of Lull's files that they include put in its place.

What was private to a source file stays so: its macros end with it, and a name that another file
also defines gets the file's name as a suffix. Definitions are found by the project's formatting."""

import argparse
import re
from collections import Counter
from pathlib import Path

INCLUDE = re.compile(r'^#include (".+"|<lull[./].*>).*\n', re.MULTILINE)
MACRO = re.compile(r"^#define (\w+)", re.MULTILINE)
STATIC = re.compile(r"^(?:\S.* )?(?:static|typedef) [^=;{]*?\b(\w+) ?[(\[=;]", re.MULTILINE)
ATTRIBUTE = re.compile(r"__attribute__\(\(.*?\)\)+ ?")
TAG = re.compile(r"^(?:static )?(?:const )?((?:struct|union|enum) \w+) {", re.MULTILINE)
ENUM = re.compile(r"^enum[ \w]*{(.*?)^}", re.MULTILINE | re.DOTALL)
CONSTANT = re.compile(r"^    (\w+)", re.MULTILINE)

# Comments, strings and members are matched only so that nothing inside them is.
TOKEN = re.compile(r"""/\*.*?\*/ | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | (?:\.|->)\w+
                       | (?:(?:struct|union|enum)\ )?\w+""", re.DOTALL | re.VERBOSE)


def included(path: Path, name: str) -> Path:
    folder = Path("gc/include") if name.startswith("<") else path.parent
    return (folder / name[1:-1]).resolve()


def read_all(paths: list[Path]) -> dict[Path, str]:
    texts: dict[Path, str] = {}
    waiting = list(paths)
    while waiting:
        path = waiting.pop()
        if path not in texts:
            texts[path] = path.read_text()
            waiting += [included(path, name) for name in INCLUDE.findall(texts[path])]
    return texts


def private_names(text: str) -> set[str]:
    constants = [name for body in ENUM.findall(text) for name in CONSTANT.findall(body)]
    return {*STATIC.findall(ATTRIBUTE.sub("", text)), *TAG.findall(text), *constants}


def enclose(path: Path, text: str, shared: set[str]) -> str:
    """Keeps a source file's names from meeting those of the others."""
    clashes = private_names(text) & shared
    suffix = re.sub(r"\W", "_", f"_in_{path.parent.name}_{path.stem}")
    text = TOKEN.sub(lambda token: token[0] + suffix if token[0] in clashes else token[0], text)
    return text + "".join(f"#undef {name}\n" for name in dict.fromkeys(MACRO.findall(text)))


def amalgamate(paths: list[Path]) -> str:
    texts = read_all(paths)
    uses = Counter(name for text in texts.values() for name in private_names(text))
    shared = {name for name, count in uses.items() if count > 1}

    def expand(path: Path) -> str:
        text = texts.pop(path, None)
        if text is None:
            return ""
        if path.suffix == ".c":
            text = enclose(path, text, shared)
        text = INCLUDE.sub(lambda line: expand(included(path, line[1])), text)
        return f"\n/* ---- {path.relative_to(Path.cwd())} ---- */\n{text}"

    return "".join(expand(path) for path in paths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--title", required=True, help="for the comment at the top")
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    print(f"/* {options.title}. Written by `make dist`: change the sources, not this file. */")
    print("/* Inline functions from headers now count as the main file's. */")
    print('#pragma GCC diagnostic ignored "-Wunused-function"')
    print(amalgamate([path.resolve() for path in options.files]), end="")


if __name__ == "__main__":
    main()
