"""The instructions that common operations take, beside the peers'."""

from limits import Limit, limits
from programs import ALLOCATORS, COLLECTORS, Figures, Programs, side_by_side
from table import Failure, Table

# Callgrind is slow, so these are small. Each that collects still goes through a score of cycles.
COUNTED = {
    "pairs": ("pairs 1", [*ALLOCATORS]),
    "page-pairs": ("page-pairs 1", [*ALLOCATORS]),
    "churn-data": ("-n 10000 churn-data 10", [*ALLOCATORS]),
    "trees": ("-d 12 trees 10", [*ALLOCATORS]),
    "mark-tree": ("mark-tree 10", COLLECTORS),
}

MALLOCS = {"Lull -O2": "malloc-lull", "Lull -Os": "with-Os/malloc-lull", "newlib": "malloc-newlib",
           "newlib-nano": "malloc-newlib-nano", "picolibc": "malloc-picolibc"}
LULL_ONLY = {"collectable": "lull_alloc(24), with no free",
             "uncollectable": "lull_alloc_uncollectable(24), with no free"}


def counted(row: Limit) -> tuple[str, list[str]]:
    if row.figure not in COUNTED:
        raise Failure(f"'counts' measures no figure '{row.figure}'")
    return COUNTED[row.figure]


def count(programs: Programs, row: Limit, allocator: str = "lull") -> float:
    figures = programs.count((allocator, counted(row)[0]))
    return round(figures["instructions"] / figures["operations"], 1)


def counts(programs: Programs) -> list[Table]:
    table = Table("counts", ["Instructions on x86-64", *ALLOCATORS.values(), "At most", ""])
    rows = limits("counts")
    found = side_by_side(lambda job: count(programs, *job),
                         [(row, allocator) for row in rows for allocator in counted(row)[1]])
    for row in rows:
        cells = [f"{found[row, name]:,.0f}" if (row, name) in found else "" for name in ALLOCATORS]
        table.add(row.name, *cells, row.written, met=row.allows(found[row, "lull"]))
    return [table]


def in_firmware(figures: Figures, row: Limit) -> int:
    if row.figure not in figures:
        raise Failure(f"'malloc' measures no figure '{row.figure}'")
    return figures[row.figure]


def malloc(programs: Programs) -> list[Table]:
    table = Table("malloc", ["Instructions on Cortex-M3", *MALLOCS, "At most, at -O2", ""])
    boots = [programs.boot("cortex-m3", image, "") for image in MALLOCS.values()]
    for row in limits("malloc"):
        values = [in_firmware(figures, row) for figures in boots]
        table.add(row.name, *map(str, values), row.written, met=row.allows(values[0]))
    for figure, name in LULL_ONLY.items():
        table.add(name, *(str(figures.get(figure, "")) for figures in boots))
    return [table]
