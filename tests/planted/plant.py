#!/usr/bin/env python3
"""Plants each bug of bugs.ini in a copy of the tree, one at a time, and expects a test to fail.
A bug that no longer applies, does not compile, or whose test fails without it, is an error too."""

import argparse
import configparser
import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GAP = r"(?:\s|\\\n|/\*(?:[^*]|\*(?!/))*\*/)*"


class Unplantable(Exception):
    pass


def copy_tree(scratch: Path) -> None:
    """Leaves unchanged files and the last run's build alone, so that make has little to do."""
    sources = {path.relative_to(ROOT) for top in ROOT.iterdir()
               if top.name not in ("build", ".git")
               for path in (top, *top.rglob("*")) if path.is_file()}
    for path in [path for path in scratch.rglob("*") if path.is_file()]:
        name = path.relative_to(scratch)
        if name.parts[0] != "build" and name not in sources:
            path.unlink()
    for name in sources:
        copy = scratch / name
        if not copy.exists() or copy.read_bytes() != (ROOT / name).read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy)


def locate(scratch: Path, bug: configparser.SectionProxy) -> tuple[Path, re.Match[str]]:
    code = re.compile(GAP.join(map(re.escape, re.findall(r"\w+|\S", bug["find"]))))
    places = [(path, match) for path in scratch.glob(bug.get("in", "gc/**/*.[ch]"))
              for match in code.finditer(path.read_text())]
    if len(places) != 1:
        raise Unplantable(f"it no longer applies: `{bug['find']}` occurs {len(places)} times")
    return places[0]


def make(scratch: Path, goal: str, settings: str) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("MAKEFLAGS", "MAKELEVEL")}
    return subprocess.run(["make", goal, *settings.split()], cwd=scratch, env=environment,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


@functools.cache
def require_pass(scratch: Path, settings: str) -> None:
    result = make(scratch, "test", settings)
    if result.returncode:
        raise Unplantable(f"its test fails without it:\n{result.stdout[-2000:]}")


def first_failure(scratch: Path, bug: configparser.SectionProxy) -> str:
    """What catches the bug."""
    path, match = locate(scratch, bug)
    require_pass(scratch, bug["test"])
    source = match.string
    path.write_text(source[:match.start()] + bug["put"].replace("\n", " ") + source[match.end():])
    try:
        build = make(scratch, "test-jobs", bug["test"])
        if build.returncode:
            raise Unplantable(f"it does not compile:\n{build.stdout[-2000:]}")
        failure = re.search(r"^FAIL (\S+: .*)", make(scratch, "test", bug["test"]).stdout, re.M)
    finally:
        path.write_text(source)
    if not failure:
        raise Unplantable(f"`make test {bug['test']}` does not catch it")
    return failure[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a folder for the copy, under build/")
    parser.add_argument("only", nargs="?", default="", help="a part of a bug's name")
    options = parser.parse_args()
    if ROOT / "build" not in options.scratch.resolve().parents:
        parser.error("the copy must lie under build/, as everything else in its folder is deleted")

    bugs = configparser.ConfigParser(interpolation=None)
    bugs.read(Path(__file__).with_name("bugs.ini"))
    names = [name for name in bugs.sections() if options.only in name]
    copy_tree(options.scratch)
    caught = 0
    for name in names:
        try:
            print(f"caught  {name} ({first_failure(options.scratch, bugs[name])})", flush=True)
            caught += 1
        except Unplantable as why:
            print(f"FAIL    {name}: {why}", flush=True)
    print(f"{caught} of {len(names)} planted bugs were caught")
    return 0 if names and caught == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
