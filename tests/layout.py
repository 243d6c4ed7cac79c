#!/usr/bin/env python3
"""Proves the layout.

layout.py ROOT              checks the sources: what each folder includes, and which names it uses
layout.py ROOT OBJECT...    checks that no object of one build of gc/ refers to a higher layer"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TOP_LEVEL = {"Makefile", "README.md", "CHANGELOG.md", "docs", "examples", "build",
             "gc", "arch", "ports", "boot", "kernel", "linker", "plugin", "qemu", "tools", "tests"}
FREESTANDING = {"stdarg.h", "stdbool.h", "stddef.h", "stdint.h", "limits.h", "stdalign.h", "new"}
SEARCH_PATH = ["gc/include", "gc/compat/include", "arch/include", "arch"]
PUBLIC = ("gc/include", "gc/compat/include")

# The folders of gc/, each with those that it stands on. It may use them, and all that they may use.
LAYERS: dict[str, tuple[str, ...]] = {
    "include": (),
    "base": ("include",),
    "sync": ("base",),
    "heap": ("sync",),
    "trace": ("heap",),
    "plan": ("trace",),
    "plan/small": ("plan",),
    "plan/incremental": ("plan",),
    "plan/parallel": ("plan/incremental",),
    "plan/generational": ("plan/incremental",),
    "api": ("plan/small", "plan/parallel", "plan/generational"),
    "features": ("api",),
    "inspect": ("features",),
    "debug": ("inspect",),
    "selftest": ("debug",),
    "compat/include": ("include",),
    "compat": ("selftest", "compat/include"),
}

# The only upward references. These headers declare what a higher layer implements for its users.
IMPLEMENTED_ABOVE = {"plan/incremental/parallel.h": "plan/parallel",
                     "plan/incremental/world.h": "plan/parallel"}
# And only the plan knows the size of the object in which every layer has its state.
DEFINED_ABOVE = {"lull_state"}
# These files' weak functions stand in for those of any layer, which are checked where they lie.
STAND_INS = {"gc/plan/incremental/start.c", "gc/features/handler_reserve.c"}

# One module decides when marking ends. Others record changes through the header's functions.
TERMINATION = ("gc/plan/incremental/termination.c", "gc/plan/incremental/strict.c",
               "gc/trace/changes.h")
CHANGES = re.compile(r"\blull_changes\b(?!\.(by_handler|marking)\b)")

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
PLATFORM = re.compile(r"\b(__(x86_64|i386|arm|aarch64|riscv|thumb|ARM|linux|APPLE|unix)\w*|_WIN32)")
PROTOTYPE = re.compile(r"^\w[\w *]*\b(lull_\w+)\([^{;]*;", re.M)


@dataclass
class Rule:
    folders: tuple[str, ...]  # whose files it may include
    system: frozenset[str] | None = frozenset()  # beyond the freestanding headers; None: any
    portable: bool = False


# The first that fits a file applies. Within gc/, LAYERS narrows it.
RULES = {
    "gc/compat/include": Rule(("gc",), frozenset({"gc/gc_pthread_redirects.h"}), portable=True),
    "gc": Rule(("gc",), portable=True),
    "ports/bare": Rule(("ports/bare", *PUBLIC)),
    "ports": Rule(("ports", *PUBLIC), None),
    "arch/any": Rule(("arch", "ports", *PUBLIC)),
    "arch": Rule(("arch", *PUBLIC)),
    "boot": Rule(("boot", "arch", *PUBLIC), None),
    "kernel": Rule(("kernel", "arch/include", "tests/support/check.h", *PUBLIC), portable=True),
}


def layer_of(file: Path) -> str | None:
    """A folder is part of the layer around it, except that each plan needs a rule of its own."""
    around = [name for name in LAYERS if file.is_relative_to(f"gc/{name}")]
    layer = max(around, key=len, default=None)
    return None if layer == "plan" and file.parent != Path("gc/plan") else layer


def may_use(layer: str, other: str | None) -> bool:
    return layer == other or any(may_use(lower, other) for lower in LAYERS[layer])


def resolve(root: Path, source: Path, bracket: str, name: str) -> Path | None:
    folders = [source.parent] if bracket == '"' else []
    places = [root / folder / name for folder in [*folders, *map(Path, SEARCH_PATH)]]
    return next((place.resolve().relative_to(root) for place in places if place.is_file()), None)


def faults_in(root: Path, source: Path, rule: Rule) -> Iterator[str]:
    layer = layer_of(source)
    if source.is_relative_to("gc") and not layer:
        yield f"{source}: {source.parent} has no rule; give it a place in LAYERS"
    for number, line in enumerate((root / source).read_text().splitlines(), 1):
        where = f"{source}:{number}"
        if rule.portable and (macro := PLATFORM.search(line)):
            yield f"{where}: portable code may not test {macro[0]}"
        if layer and str(source) not in TERMINATION and CHANGES.search(line):
            yield f"{where}: only {TERMINATION[0]} may read or clear these flags of lull_changes"
        if not (include := INCLUDE.match(line)):
            continue
        bracket, name = include.groups()
        if not (target := resolve(root, source, bracket, name)):
            if rule.system is not None and name not in FREESTANDING | rule.system:
                yield f"{where}: {name} is not a freestanding header"
        elif not any(target.is_relative_to(folder) for folder in rule.folders):
            yield f"{where}: may not include {target}, only {', '.join(rule.folders)}"
        elif layer and not may_use(layer, layer_of(target)):
            yield f"{where}: may not include {target}, which is not below gc/{layer}"


def source_faults(root: Path) -> Iterator[str]:
    for entry in sorted(root.iterdir()):
        if entry.name not in TOP_LEVEL and not entry.name.startswith("."):
            yield f"{entry.name}: does not belong at the top level"
    for top in sorted({folder.split("/")[0] for folder in RULES}):
        for source in sorted(path.relative_to(root) for path in (root / top).rglob("*")):
            if source.suffix in (".c", ".h", ".S", ".hpp"):
                folder = next(name for name in RULES if source.is_relative_to(name))
                yield from faults_in(root, source, RULES[folder])
    for header in sorted((root / "gc/include").glob("**/*.h")):
        text = header.read_text()
        has_calls = header.parent.name != "internal" and PROTOTYPE.search(text)
        if has_calls and "Lull's lock" not in text:
            yield f"{header.relative_to(root)}: does not say which calls may wait for Lull's lock"


@dataclass
class Symbol:
    name: str
    source: Path
    defined: bool


def symbols_in(file: Path) -> Iterator[Symbol]:
    """An object lies at BUILD/SOURCE.o."""
    source = Path("gc", str(file).rpartition("gc/")[2].removesuffix(".o"))
    for line in subprocess.check_output(["nm", "-gP", file], text=True).splitlines():
        name, kind = line.split()[:2]
        if kind != "W" or str(source) not in STAND_INS:
            yield Symbol(name, source, defined=kind not in "Uvw")


def is_excepted(root: Path, layer: str, use: Symbol, definition: Symbol) -> bool:
    return use.name in DEFINED_ABOVE or any(
        layer_of(definition.source) == implementer
        and may_use(layer, layer_of(Path("gc", header)))
        and use.name in PROTOTYPE.findall((root / "gc" / header).read_text())
        for header, implementer in IMPLEMENTED_ABOVE.items())


def symbol_faults(root: Path, objects: list[Path]) -> Iterator[str]:
    """A weak definition counts as a use too, since a higher layer could replace it."""
    symbols = [symbol for file in objects for symbol in symbols_in(file)]
    definitions: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        if symbol.defined:
            definitions.setdefault(symbol.name, []).append(symbol)
    for use in symbols:
        if not (layer := layer_of(use.source)):
            continue  # the check of the sources reports it
        for definition in definitions.get(use.name, []):
            if not (may_use(layer, layer_of(definition.source))
                    or is_excepted(root, layer, use, definition)):
                yield (f"{use.source}: may not refer to {use.name} of {definition.source}, "
                       f"which is not below gc/{layer}")


def main(root: Path, objects: list[Path]) -> str | None:
    return "\n".join(symbol_faults(root, objects) if objects else source_faults(root)) or None


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), [Path(name) for name in sys.argv[2:]]))
