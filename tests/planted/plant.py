#!/usr/bin/env python3
"""Plants each bug of bugs.ini in a copy of the tree, one at a time, and expects a test to fail.
A bug that no longer applies, does not compile, or whose test fails without it, is an error too.
With --check, it only reports as TAP whether each bug still applies and names a test."""

import argparse
import configparser
import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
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


def stamps(folder: Path) -> dict[str, tuple[int, int]]:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path[len(str(folder)) + 1:]: ((status := os.lstat(path)).st_mtime_ns, status.st_size)
            for path in paths}


def mirror(source: Path, copy: Path) -> None:
    """Gives `copy` the files of `source`, with their times."""
    wanted, present = stamps(source), stamps(copy)
    for name, _ in present.items() - wanted.items():
        (copy / name).unlink()
    for name, _ in wanted.items() - present.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source / name, copy / name, follow_symlinks=False)


def locate(tree: Path, bug: configparser.SectionProxy) -> tuple[Path, re.Match[str]]:
    code = re.compile(GAP.join(map(re.escape, re.findall(r"\w+|\S", bug["find"]))))
    places = [(path, match) for path in tree.glob(bug.get("in", "gc/**/*.[ch]"))
              for match in code.finditer(path.read_text())]
    if len(places) != 1:
        raise Unplantable(f"it no longer applies: `{bug['find']}` occurs {len(places)} times")
    return places[0]


def run(tree: Path, command: str) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("MAKEFLAGS", "MAKELEVEL", "ONLY")}
    return subprocess.run(command.split(), cwd=tree, env=environment, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, check=False)


@functools.cache
def selection(tree: Path, settings: str) -> tuple[str, list[str]]:
    """The file in which `make test` lists its jobs, and their names."""
    result = run(tree, f"make planted-selection {settings}")
    if result.returncode:
        raise Unplantable(f"make refuses `{settings}`: {result.stdout.strip()}")
    listing, *jobs = result.stdout.splitlines()[-1].split()
    if not jobs:
        raise Unplantable(f"`make test {settings}` selects no test")
    return listing, jobs


@functools.cache
def require_pass(scratch: Path, settings: str) -> None:
    result = run(scratch, f"make test {settings}")
    if result.returncode:
        raise Unplantable(f"its test fails without it:\n{result.stdout[-2000:]}")


@contextmanager
def planted(scratch: Path, kept: Path, bug: configparser.SectionProxy) -> Iterator[None]:
    """Afterwards the build is put back too, so that the next bug rebuilds only what it changes.
    The source gets its old time last: if this is cut short, make still sees a change."""
    path, match = locate(scratch, bug)
    source, before = match.string, path.stat()
    mirror(scratch / "build", kept)
    path.write_text(source[:match.start()] + bug["put"].replace("\n", " ") + source[match.end():])
    try:
        yield
    finally:
        path.write_text(source)
    mirror(kept, scratch / "build")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def first_failure(scratch: Path, kept: Path, bug: configparser.SectionProxy) -> str:
    """What catches the bug. The jobs are built and run one by one, until one of them fails."""
    locate(scratch, bug)
    listing, jobs = selection(scratch, bug["test"])
    for job in sorted(jobs, key=len):  # the plainest first, which ONLY usually names
        settings = f"{bug['test']} TESTS={job}"
        require_pass(scratch, settings)
        with planted(scratch, kept, bug):
            build = run(scratch, f"make test-jobs {settings}")
            if build.returncode:
                raise Unplantable(f"it does not compile:\n{build.stdout[-2000:]}")
            output = run(scratch, f"tests/run.py {listing}").stdout
        if failure := re.search(r"^FAIL (\S+: .*)", output, re.M):
            return failure[1]
    raise Unplantable(f"`make test {bug['test']}` does not catch it")


def plant_all(scratch: Path, bugs: list[configparser.SectionProxy]) -> bool:
    copy_tree(scratch)
    caught = 0
    with tempfile.TemporaryDirectory(prefix="lull-planted-") as kept:
        for bug in bugs:
            try:
                print(f"caught  {bug.name} ({first_failure(scratch, Path(kept), bug)})", flush=True)
                caught += 1
            except Unplantable as why:
                print(f"FAIL    {bug.name}: {why}", flush=True)
    print(f"{caught} of {len(bugs)} planted bugs were caught")
    return caught == len(bugs)


def check_all(bugs: list[configparser.SectionProxy]) -> bool:
    print(f"1..{len(bugs)}")
    sound = True
    for number, bug in enumerate(bugs, 1):
        try:
            locate(ROOT, bug)
            selection(ROOT, bug["test"])
            print(f"ok {number} {bug.name}")
        except Unplantable as why:
            print(f"not ok {number} {bug.name}: {' '.join(str(why).split())}")
            sound = False
    return sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--check", action="store_true", help="build and run nothing")
    mode.add_argument("scratch", nargs="?", type=Path, help="a folder for the copy, under build/")
    parser.add_argument("only", nargs="?", default="", help="a part of a bug's name")
    options = parser.parse_args()
    if options.scratch and ROOT / "build" not in options.scratch.resolve().parents:
        parser.error("the copy must lie under build/, as everything else in its folder is deleted")

    listed = configparser.ConfigParser(interpolation=None)
    listed.read(Path(__file__).with_name("bugs.ini"))
    bugs = [listed[name] for name in listed.sections() if options.only in name]
    if not bugs:
        parser.error(f"no bug has '{options.only}' in its name")
    return 0 if (check_all(bugs) if options.check else plant_all(options.scratch, bugs)) else 1


if __name__ == "__main__":
    sys.exit(main())
