#!/usr/bin/env python3
"""Joins C files into one, with each of Lull's files that they include put in its place.

What was private to a source file stays so: its macros end with it, and a name that another file
also defines gets the file's name as a suffix. Definitions are found by the project's formatting.

Files that exclude each other go between --ifdef MACRO, --else and --endif."""

import argparse
import re
from collections import Counter
from dataclasses import dataclass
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


@dataclass
class Choice:
    macro: str
    defined: list[Path]
    otherwise: list[Path]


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


def amalgamate(before: list[Path], choice: Choice | None, after: list[Path]) -> str:
    texts = read_all(before + (choice.defined + choice.otherwise if choice else []) + after)
    uses = Counter(name for text in texts.values() for name in private_names(text))
    shared = {name for name, count in uses.items() if count > 1}

    def expand(path: Path) -> str:
        text = texts.pop(path, None)
        if text is None:
            return ""
        if path.suffix == ".c":
            text = enclose(path, text, shared)
        text = INCLUDE.sub(lambda line: expand_include(path, line), text)
        return f"\n/* ---- {path.relative_to(Path.cwd())} ---- */\n{text}"

    def expand_include(path: Path, line: re.Match[str]) -> str:
        header = included(path, line[1])
        above = line.string[:line.start()]
        is_conditional = path.suffix == ".c" and above.count("\n#if") > above.count("\n#endif")
        return expand_branch([header]) if is_conditional else expand(header)

    def expand_branch(paths: list[Path]) -> str:
        """What follows cannot count on a header from here. Its guard makes a repeat harmless."""
        unused = dict(texts)
        text = "".join(map(expand, paths))
        texts.update(unused)
        return text

    whole = "".join(map(expand, before))
    if choice:
        whole += (f"\n#ifdef {choice.macro}\n{expand_branch(choice.defined)}"
                  f"\n#else\n{expand_branch(choice.otherwise)}\n#endif\n")
    return whole + "".join(map(expand, after))


def source(name: str) -> Path:
    return Path(name).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--title", required=True, help="for the comment at the top")
    parser.add_argument("files", nargs="+", type=source)
    parser.add_argument("--ifdef", nargs="+", metavar=("MACRO", "FILE"))
    parser.add_argument("--else", nargs="+", type=source, default=[], dest="otherwise")
    parser.add_argument("--endif", nargs="*", type=source, default=[], dest="after")
    options = parser.parse_args()
    choice = None
    if options.ifdef:
        choice = Choice(options.ifdef[0], list(map(source, options.ifdef[1:])), options.otherwise)
    elif options.otherwise:
        parser.error("--else needs --ifdef")
    print(f"/* {options.title}. Written by `make dist`: change the sources, not this file. */")
    print("/* Inline functions from headers now count as the main file's. */")
    print('#pragma GCC diagnostic ignored "-Wunused-function"')
    print("/* The pragma is for programs, such as one that includes this file. */")
    print("#define LULL_SINGLE_FILE")
    print("#if !__INCLUDE_LEVEL__ && !defined(LULL_NO_PRAGMA)\n#define LULL_NO_PRAGMA\n#endif")
    print(amalgamate(options.files, choice, options.after), end="")


if __name__ == "__main__":
    main()
