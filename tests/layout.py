#!/usr/bin/env python3
"""Checks what each top-level folder may include, that portable code tests no CPU or OS, and that
the allocator and the collector leave the number of CPUs to the seam."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TOP_LEVEL = {"Makefile", "README.md", "docs", "examples", "build",
             "gc", "arch", "ports", "boot", "kernel", "linker", "qemu", "tools", "tests"}
FREESTANDING = {"stdarg.h", "stdbool.h", "stddef.h", "stdint.h", "limits.h", "stdalign.h", "new"}
SEARCH_PATH = ["gc/include", "gc/compat/include", "arch/include", "arch"]
PUBLIC = ("gc/include", "gc/compat/include")

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
PLATFORM = re.compile(r"\b(__(x86_64|i386|arm|aarch64|riscv|thumb|ARM|linux|APPLE|unix)\w*|_WIN32)")
BEHIND_SEAMS = ("gc/memory", "gc/object", "gc/collect")
CPU_COUNT = {".c": re.compile(r"\b(SEVERAL_CPUS|LULL_SMP)\b"),
             ".h": re.compile(r"\bSEVERAL_CPUS\b")}  # a struct may still have more fields


@dataclass
class Rule:
    folders: tuple[str, ...]  # whose files it may include
    system: frozenset[str] | None = frozenset()  # beyond the freestanding headers; None: any
    portable: bool = False


# The first that fits a file applies.
RULES = {
    "gc/compat/include": Rule(PUBLIC, frozenset({"gc/gc_pthread_redirects.h"}), portable=True),
    "gc/include": Rule(PUBLIC, portable=True),
    "gc": Rule(("gc",), portable=True),
    "ports/bare": Rule(("ports/bare", *PUBLIC)),
    "ports": Rule(("ports", *PUBLIC), None),
    "arch/any": Rule(("arch", "ports", *PUBLIC)),
    "arch": Rule(("arch", *PUBLIC)),
    "boot": Rule(("boot", "arch", *PUBLIC), None),
    "kernel": Rule(("kernel", "arch/include", "tests/support/check.h", *PUBLIC), portable=True),
}


def resolve(root: Path, source: Path, bracket: str, name: str) -> Path | None:
    folders = [source.parent] if bracket == '"' else []
    places = [folder / name for folder in folders + [root / path for path in SEARCH_PATH]]
    return next((place.resolve().relative_to(root) for place in places if place.is_file()), None)


def faults_in(root: Path, source: Path, rule: Rule) -> Iterator[str]:
    for number, line in enumerate(source.read_text().splitlines(), 1):
        where = f"{source.relative_to(root)}:{number}"
        if rule.portable and (macro := PLATFORM.search(line)):
            yield f"{where}: portable code may not test {macro[0]}"
        if where.startswith(BEHIND_SEAMS) and (macro := CPU_COUNT[source.suffix].search(line)):
            yield f"{where}: a test of {macro[0]} belongs in gc/smp"
        if not (include := INCLUDE.match(line)):
            continue
        bracket, name = include.groups()
        target = resolve(root, source, bracket, name)
        if target and not any(target.is_relative_to(folder) for folder in rule.folders):
            yield f"{where}: may not include {target}, only {', '.join(rule.folders)}"
        if not target and rule.system is not None and name not in FREESTANDING | rule.system:
            yield f"{where}: {name} is not a freestanding header"


def faults(root: Path) -> Iterator[str]:
    for entry in sorted(root.iterdir()):
        if entry.name not in TOP_LEVEL and not entry.name.startswith("."):
            yield f"{entry.name}: does not belong at the top level"
    for top in sorted({folder.split("/")[0] for folder in RULES}):
        for source in sorted((root / top).rglob("*")):
            if source.suffix in (".c", ".h", ".S", ".hpp"):
                folder = next(name for name in RULES if source.is_relative_to(root / name))
                yield from faults_in(root, source, RULES[folder])


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]).resolve())) or None)
