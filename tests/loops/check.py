#!/usr/bin/env python3
"""Compiles a corpus with and without Lull's cure, has the judge run both, and prints TAP."""

import argparse
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import corpus

# What no flag cures. Both compilers may add the constant of a[k - 1000] last, so at an array's last
# use only a + k is left. GCC then holds it for a few instructions. Clang holds it across calls too,
# and for a few instructions in the last turns of an unrolled loop.
FAR = {"far_once", "far_twice"}
UNCURED: dict[tuple[str, str], set[str]] = {
    ("gcc", "call"): set(), ("gcc", "instruction"): FAR,
    ("clang", "call"): FAR, ("clang", "instruction"): FAR | {"offset", "negative"}}

LINK = ["-nostdlib", "-static", "-Wl,-N,-e,start,-Ttext=0x1000,--build-id=none,--no-relax",
        "-Wl,-z,noexecstack,--no-warn-rwx-segments"]


@dataclass
class Loss:
    loop: corpus.Loop
    moment: str
    address: str
    distance: int


@dataclass
class Bench:
    cpu: str
    judge: str
    linker: list[str]
    loops: list[corpus.Loop]

    def losses(self, compiler: list[str]) -> list[Loss]:
        with tempfile.TemporaryDirectory() as folder:
            source, unit, image = (f"{folder}/loops{suffix}" for suffix in (".c", ".o", ".elf"))
            Path(source).write_text(corpus.program(self.loops))
            subprocess.run([*compiler, "-Werror", "-ffreestanding", "-Igc/include", "-Itests/loops",
                            "-c", source, "-o", unit], check=True)
            subprocess.run([*self.linker, *LINK, unit, "-lgcc", "-o", image], check=True)
            lines = subprocess.check_output([self.judge, self.cpu, image], text=True).splitlines()
        return [Loss(self.loops[int(number)], moment, address, int(distance))
                for number, moment, address, distance in map(str.split, lines)]


def describe(name: str, losses: list[Loss]) -> None:
    for moment in sorted({loss.moment for loss in losses}):
        these = [loss for loss in losses if loss.moment == moment]
        shapes = Counter(loss.loop.shape for loss in these)
        distances = sorted(Counter(loss.distance for loss in these).items())
        print(f"# {name}, lost at some {moment}: {dict(shapes)}; by bytes: {dict(distances)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", required=True)
    parser.add_argument("--judge", required=True)
    parser.add_argument("--gcc", required=True, type=shlex.split, help="with the CPU's flags")
    parser.add_argument("--clang", required=True, type=shlex.split, help="likewise")
    parser.add_argument("--flags", required=True, type=shlex.split, help="what pkg-config gives")
    parser.add_argument("--compilers", nargs="+", default=["gcc", "clang"])
    parser.add_argument("--harmless", nargs="*", default=[], metavar="COMPILER",
                        help="hides nothing on this CPU, so it has no control")
    parser.add_argument("--levels", nargs="+", default=["1", "2", "3", "s"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=320)
    parser.add_argument("--only", type=int, nargs="+", metavar="LOOP")
    options = parser.parse_args()

    loops = corpus.generate(options.seed, options.count)
    bench = Bench(options.cpu, options.judge, options.gcc,
                  [loops[number] for number in options.only] if options.only else loops)
    results = []

    def report(passed: bool, name: str) -> None:
        results.append(passed)
        print(f"{'ok' if passed else 'not ok'} {len(results)} {name}", flush=True)

    header = ["-include", "lull.h"]
    ways = {"gcc": (options.gcc, header), "clang": (options.clang, options.flags)}
    for name in options.compilers:
        compiler, cure = ways[name]
        saved: set[str] = set()
        for level in options.levels:
            control = bench.losses([*compiler, f"-O{level}"])
            describe(f"{name} -O{level} without the cure", control)

            cured = bench.losses([*compiler, f"-O{level}", *cure])
            describe(f"{name} -O{level} with it", cured)
            saved |= {loss.loop.name for loss in control} - {loss.loop.name for loss in cured}
            faults = [loss for loss in cured if loss.loop.shape not in UNCURED[name, loss.moment]]
            for loss in faults:
                print(f"# {loss.moment} at {loss.address}, {loss.distance} bytes: {loss.loop.text}")
            report(not faults, f"{name} -O{level} keeps each array in sight")
        if cure != header:
            report(not bench.losses([*compiler, "-O2", *header, "-Wno-#pragma-messages"]),
                   f"so does {name} with only the header")
        if name not in options.harmless:
            report(bool(saved), f"without the cure, {name} loses more")
    print(f"1..{len(results)}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
