#!/usr/bin/env python3
"""Runs the benchmarks, and prints each figure beside its peers and its limit. A missed limit is
shown and counted; only a workload that fails, or gives a wrong result, fails the run."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import counts
import footprint
import latency
import memory
from cpus import cpus
from lifetimes import lifetimes
from programs import Programs
from regions import regions
from ring import ring
from scaling import scaling
from speed import WORKLOADS, speed
from table import Failure, Table
from unchanged import unchanged

Benchmarks = dict[str, Callable[[Programs], list[Table]]]


def whole_tables(picture: Path) -> Benchmarks:
    return {"speed": partial(speed, workloads=WORKLOADS), "ring": partial(ring, picture=picture),
            "counts": counts.counts, "malloc": counts.malloc, "least-heap": memory.least_heap,
            "room": memory.room, "tiny": memory.tiny, "size": footprint.size,
            "stack": footprint.stack, "scaling": scaling, "lifetimes": lifetimes, "cpus": cpus,
            "latency": latency.latency, "gaps": latency.gaps, "two-cpus": latency.two_cpus,
            "promises": latency.promises, "regions": regions, "unchanged": unchanged}


def rows_of_speed() -> Benchmarks:
    rows = {workload.name: [workload] for workload in WORKLOADS}
    rows["mark"] = [workload for workload in WORKLOADS if workload.name.startswith("mark-")]
    return {name: partial(speed, workloads=workloads) for name, workloads in rows.items()}


def report(programs: Programs, benchmarks: Benchmarks, manual: Path | None) -> None:
    verdicts = []
    for benchmark in benchmarks.values():
        for table in benchmark(programs):
            print(table.markdown(), flush=True)
            verdicts += table.verdicts
            if manual:
                table.write_into(manual)
    print(f"{verdicts.count(True)} met, {verdicts.count(False)} missed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="holds each target's folder")
    parser.add_argument("--manual", type=Path, help="rewrite the tables and the plot in it")
    parser.add_argument("name", nargs="?", choices=[*whole_tables(Path()), *rows_of_speed()])
    options = parser.parse_args()
    if options.manual and options.name in rows_of_speed():
        parser.error(f"the manual takes whole tables, and '{options.name}' is part of 'speed'")

    folder = options.manual or options.build / "host/bench"
    benchmarks = whole_tables(folder / "pauses.svg")
    if options.name:
        benchmarks = {options.name: (benchmarks | rows_of_speed())[options.name]}
    try:
        report(Programs(options.build), benchmarks, options.manual)
    except (Failure, OSError) as error:
        parser.exit(1, f"bench: {error}\n")


if __name__ == "__main__":
    main()
