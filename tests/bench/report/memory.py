"""How much RAM a workload needs on the host."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from statistics import median

from limits import Limit, limits
from programs import ALLOCATORS, COLLECTORS, OutOfMemory, Programs, side_by_side
from table import Table

HEAP_PERCENTS = range(105, 168)
MOST_HEAP = {"churn": 1.18, "trees": 1.32}
TINY_SEEDS = range(1, 10)

# Heaps to try, in 32nds of a workload's limit. The tests have time for only a few.
ROOM_STEPS = [*range(8, 64), *range(64, 257, 16)]
FEW_ROOM_STEPS = [32, 40, 48, 64]


def finishes(programs: Programs, allocator: str, arguments: str) -> bool:
    try:
        programs.run(allocator, arguments)
    except OutOfMemory:
        return False
    return True


def least_heap_of(programs: Programs, allocator: str, workload: str) -> float:
    """A malloc cannot be held to a size, so its figure is the growth of its resident memory."""
    if allocator not in COLLECTORS:
        figures = programs.run(allocator, workload)
        return figures["resident"] / figures["live"]

    place = bisect_left(HEAP_PERCENTS, True, key=lambda percent: finishes(
        programs, allocator, f"-h {percent} {workload}"))
    return HEAP_PERCENTS[place] / 100 if place < len(HEAP_PERCENTS) else float("inf")


def least_heap(programs: Programs) -> list[Table]:
    table = Table("least-heap", ["Least heap", *ALLOCATORS.values(), "At most", ""])
    least = side_by_side(lambda job: least_heap_of(programs, *job),
                         [(allocator, name) for name in MOST_HEAP for allocator in ALLOCATORS])
    for name, most in MOST_HEAP.items():
        table.add(name, *(f"{least[allocator, name]:.2f}x" for allocator in ALLOCATORS),
                  f"{most}x", met=least["lull", name] <= most)
    return [table]


def room_for(programs: Programs, allocator: str, row: Limit, steps: Iterable[int]) -> float:
    """The least heap, in KiB, from which every larger step is enough too. A workload may fail in
    one heap and finish in a smaller one, so bisection would flatter it."""
    least = math.inf
    for step in sorted(steps, reverse=True):
        size = int(row.value) * step // 32
        if not finishes(programs, allocator, f"-k {size} {row.figure}"):
            break
        least = size
    return least


def room(programs: Programs) -> list[Table]:
    table = Table("room", ["Least heap", "Lull", "Boehm", "At most", ""])
    rows = [row for row in limits("room") if row.figure != "tiny"]
    least = side_by_side(lambda job: room_for(programs, job[0], job[1], ROOM_STEPS),
                         [(allocator, row) for row in rows for allocator in COLLECTORS])
    for row in rows:
        sizes = [least[allocator, row] for allocator in COLLECTORS]
        beyond = f"over {int(row.value) * max(ROOM_STEPS) // 32:,}"
        table.add(row.name, *(beyond if size == math.inf else row.show(size) for size in sizes),
                  row.written, met=row.allows(sizes[0]))
    return [table]


def tiny_share(programs: Programs, allocator: str) -> float:
    try:
        runs = [programs.run(allocator, f"-s {seed} tiny") for seed in TINY_SEEDS]
    except OutOfMemory:
        return 0
    return median(run["live"] / run["heap"] for run in runs)


def tiny(programs: Programs) -> list[Table]:
    table = Table("tiny", ["tiny", "Lull", "Boehm", "At least", ""])
    shares = [tiny_share(programs, allocator) for allocator in COLLECTORS]
    for row in limits("room"):
        if row.figure == "tiny":
            table.add(row.name, *(row.show(share) if share else "does not start"
                                  for share in shares), row.written, met=row.allows(shares[0]))
    return [table]
