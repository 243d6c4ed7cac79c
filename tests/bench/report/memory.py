"""How much RAM a workload needs on the host."""

from bisect import bisect_left
from statistics import median

from programs import ALLOCATORS, COLLECTORS, OutOfMemory, Programs, side_by_side
from table import Table

HEAP_PERCENTS = range(105, 168)
MOST_HEAP = {"churn": 1.18, "trees": 1.32}
TINY_SEEDS = range(1, 10)
TINY_FLOOR = 0.73


def least_heap_of(programs: Programs, allocator: str, workload: str) -> float:
    """A malloc cannot be held to a size, so its figure is the growth of its resident memory."""
    if allocator not in COLLECTORS:
        figures = programs.run(allocator, workload)
        return figures["resident"] / figures["live"]

    def finishes(percent: int) -> bool:
        try:
            programs.run(allocator, f"-h {percent} {workload}")
        except OutOfMemory:
            return False
        return True

    place = bisect_left(HEAP_PERCENTS, True, key=finishes)
    return HEAP_PERCENTS[place] / 100 if place < len(HEAP_PERCENTS) else float("inf")


def least_heap(programs: Programs) -> list[Table]:
    table = Table("least-heap", ["Least heap", *ALLOCATORS.values(), "At most", ""])
    least = side_by_side(lambda job: least_heap_of(programs, *job),
                         [(allocator, name) for name in MOST_HEAP for allocator in ALLOCATORS])
    for name, most in MOST_HEAP.items():
        table.add(name, *(f"{least[allocator, name]:.2f}x" for allocator in ALLOCATORS),
                  f"{most}x", met=least["lull", name] <= most)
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
    table.add("Live bytes in 64 KiB", *(f"{share:.1%}" if share else "does not start"
                                        for share in shares),
              f"{TINY_FLOOR:.0%}", met=shares[0] >= TINY_FLOOR)
    return [table]
