"""Pairs of runs that should cost about the same, or in proportion."""

from collections.abc import Sequence

from programs import Programs, side_by_side
from table import Table

# What is compared, the two runs, and the most that the first may cost over the second.
PAIRS = [
    ("Collecting 655 KiB in a pool of 1 GiB, over a pool of 2x",
     "-h 160000 mark-tree 1", "mark-tree 1", 1.1),
    ("Marking a comb with a stack of 16, over one that never fills",
     "-h 300 -m 16 mark-comb 10", "-h 300 -m 300000 mark-comb 10", 3),
    ("The same for the graph",
     "-h 300 -m 16 mark-graph 10", "-h 300 -m 300000 mark-graph 10", 3),
    ("Allocating beside 200,000 small holes, over the same data packed",
     "holes 25", "no-holes 25", 2),
    ("Collecting a tree of 32 MiB, over one of 3.2 MiB", "mark-tree 50", "mark-tree 5", 11),
    ("The same for the graph", "mark-graph 50", "mark-graph 5", 11),
]


def compare(programs: Programs, key: str, program: str,
            pairs: Sequence[tuple[str, str, str, float]]) -> Table:
    table = Table(key, [key.title(), "Instructions", "Over", "Ratio", "At most", ""])
    counts = side_by_side(programs.count, [(program, run) for pair in pairs for run in pair[1:3]])
    for label, first, second, most in pairs:
        harder, easier = (counts[program, run]["instructions"] for run in (first, second))
        table.add(label, f"{harder:,}", f"{easier:,}", f"{harder / easier:.2f}", f"{most}",
                  met=harder <= most * easier)
    return table


def scaling(programs: Programs) -> list[Table]:
    return [compare(programs, "scaling", "lull", PAIRS)]
