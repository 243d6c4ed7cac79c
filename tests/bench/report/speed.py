"""Times on the host, beside the peers'."""

from dataclasses import dataclass
from statistics import median

from programs import ALLOCATORS, COLLECTORS, Figures, Programs, side_by_side
from table import Table

ROUNDS = 5


@dataclass
class Workload:
    name: str
    allocators: list[str]
    counted_scale: int  # percent of the full run; callgrind is slow
    floors: dict[str, float]  # of Lull's speed over a peer's


WORKLOADS = [
    Workload("trees", [*ALLOCATORS], 25, {"boehm": 2.2, "glibc": 1.0}),
    Workload("churn", [*ALLOCATORS], 20, {"boehm": 1.25}),
    Workload("churn-data", [*ALLOCATORS], 20, {"boehm": 1.4}),
    Workload("pairs", [*ALLOCATORS], 1, {}),
    Workload("page-pairs", [*ALLOCATORS], 1, {}),
    Workload("mark-list", COLLECTORS, 10, {"boehm": 1.1}),
    Workload("mark-tree", COLLECTORS, 10, {"boehm": 1.2}),
    Workload("mark-graph", COLLECTORS, 10, {"boehm": 4.0}),
]


def each(figures: Figures, name: str) -> float:
    return figures[name] / figures["operations"]


def measure(programs: Programs, workload: Workload, table: Table, losses: Table) -> None:
    name, allocators = workload.name, workload.allocators
    timed = programs.interleave([(allocator, name) for allocator in allocators], ROUNDS)
    counted = side_by_side(programs.count, [(allocator, f"{name} {workload.counted_scale}")
                                            for allocator in allocators])
    times = [[each(run, "nanoseconds") for run in runs] for runs in timed]
    costs = [f"{median(runs):.1f} ({each(count, 'instructions'):,.0f})"
             for runs, count in zip(times, counted.values())]
    lead = [name, *costs] + [""] * (len(ALLOCATORS) - len(costs))

    for peer, runs in zip(allocators[1:], times[1:]):
        speed = median(theirs / ours for theirs, ours in zip(runs, times[0]))
        if peer in workload.floors:
            floor = workload.floors[peer]
            table.add(*lead, f"{speed:.2f}x {ALLOCATORS[peer]}", f"{floor}x", met=speed >= floor)
            lead = [""] * len(lead)
        elif not workload.floors and peer == "glibc":
            table.add(*lead, f"{speed:.2f}x {ALLOCATORS[peer]}")
        if speed < 1:
            losses.add(name, ALLOCATORS[peer], f"{1 / speed:.2f}x")


def speed(programs: Programs, workloads: list[Workload]) -> list[Table]:
    table = Table("speed", ["ns (instructions)", *ALLOCATORS.values(), "Lull's speed", "At least",
                            ""])
    losses = Table("losses", ["Lull loses on", "To", "Which is faster by"])
    for workload in workloads:
        measure(programs, workload, table, losses)
    return [table, losses]
