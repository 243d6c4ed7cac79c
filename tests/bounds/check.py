#!/usr/bin/env python3
"""Measures the figures of one suite in limits.txt, and reports each against its limit as TAP."""

import argparse
import math
import sys
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench/report"))
import counts  # noqa: E402
import footprint  # noqa: E402
import latency  # noqa: E402
import memory  # noqa: E402
import unchanged  # noqa: E402
from limits import Limit, limits  # noqa: E402
from programs import Programs  # noqa: E402
from table import Failure  # noqa: E402

# These heaps have thousands of pages, and each list, array and stack in them takes many slices. So
# a mask or a slice that grows with the heap goes over its limit.
MACHINES = {"x86_64": replace(latency.X86, heap="16M", cycles=2), "cortex-m3": latency.CORTEX_M3}
BOOTS = {"pauses": ["masks", "plain pauses", "strict pauses"], "server": ["strict server"]}


def count(programs: Programs, target: str, folder: str, suite: str) -> dict[Limit, latency.Finding]:
    machine = replace(MACHINES[target], target=folder)
    boots = {name: latency.boot(programs, (machine, name)) for name in BOOTS[suite]}
    if (suite, target) == ("pauses", "cortex-m3"):
        # Allocation takes other ways while it is held to a CPU budget.
        for site, length in programs.boot(folder, "masks", "heap=4M promises 4").items():
            boots["masks"][f"{site}, on a budget"] = length
    if suite == "server":
        # This has no limit that it meets, but checks its data.
        programs.boot(folder, "latency", "heap=512K server plain 1")
    return {row: latency.find(row, boots) for row in limits(suite)}


def room(programs: Programs, row: Limit) -> latency.Finding:
    if row.figure == "tiny":
        return memory.tiny_share(programs, "lull"), ""
    least = memory.room_for(programs, "lull", row, memory.FEW_ROOM_STEPS)
    return least, f"of {len(memory.FEW_ROOM_STEPS)} sizes from the limit up"


def measure(target: str, build: Path, suite: str) -> dict[Limit, latency.Finding]:
    programs = Programs(build.parent)
    if suite in BOOTS:
        return count(programs, target, build.name, suite)
    if suite == "counts":
        return {row: (counts.count(programs, row), "") for row in limits(suite)}
    if suite == "duktape":
        duktape = unchanged.Duktape(build)
        return {row: (duktape.figure(row.figure), "") for row in unchanged.rows_for(target)}
    if suite == "room":
        return {row: room(programs, row) for row in limits(suite)}
    if suite == "gap":
        figures = programs.boot(build.name, "latency", "heap=512K gaps")
        return {row: (figures["gap:64"], "") for row in limits(suite)}
    if suite == "malloc":
        figures = programs.boot(build.name, "malloc-lull", "")
        return {row: (counts.in_firmware(figures, row), "") for row in limits(suite)}
    values = footprint.measure(programs, build.name, suite)
    return {row: (value, "") for row, value in values.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=["host", *MACHINES])
    parser.add_argument("build", type=Path, help="the target's folder")
    parser.add_argument("suite", choices=[*BOOTS, *footprint.SUITES, "counts", "gap", "malloc",
                                          "room", "duktape"])
    options = parser.parse_args()
    try:
        findings = measure(options.target, options.build, options.suite)
    except (Failure, OSError) as error:
        *output, why = str(error).splitlines()
        print(*(f"# {line}" for line in output), f"Bail out! {why}", sep="\n")
        return 1

    print(f"1..{len(findings)}")
    failures = 0
    for number, (row, (value, cause)) in enumerate(findings.items(), 1):
        # A figure of 0 means that the probe saw nothing.
        ok = (value > 0 or row.value == 0) and row.allows(value)
        failures += not ok
        shown = "unbounded" if value == math.inf else row.show(value)
        print(f"{'ok' if ok else 'not ok'} {number} {row.name}: measured {shown}"
              f"{f' ({cause})' if cause else ''}, {'at least' if row.is_floor else 'limit'} "
              f"{row.written}")
    return 1 if failures or not findings else 0


if __name__ == "__main__":
    sys.exit(main())
