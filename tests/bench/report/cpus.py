"""What a second CPU gains on the host, beside threaded Boehm."""

from statistics import median

from programs import Figures, Programs
from speed import each
from table import Table

ROUNDS = 7
THREADED = ["lull-threads", "boehm-threads"]


def times(runs: list[Figures], name: str = "nanoseconds") -> list[float]:
    return [each(run, name) for run in runs]


def gain(one: list[float], two: list[float]) -> float:
    return median(alone / together for alone, together in zip(one, two))


def compare(programs: Programs, table: Table, label: str, workload: str, second: str,
            floor: float | None) -> list[list[Figures]]:
    """Adds a row, and returns Lull's runs without and with the second CPU."""
    jobs = [(allocator, f"{option} {workload}") for allocator in THREADED
            for option in ("", second)]
    runs = programs.interleave([("lull", workload), *jobs], ROUNDS)
    single, ours, ours_two, theirs, theirs_two = map(times, runs)
    cells = [label, f"{median(single):.1f}", f"{median(ours):.1f}", f"{median(ours_two):.1f}",
             f"{median(theirs):.1f}", f"{median(theirs_two):.1f}", f"{gain(ours, ours_two):.2f}x"]
    if floor:
        table.add(*cells, f"{floor}x", met=gain(ours, ours_two) >= floor)
    else:
        table.add(*cells)
    return runs[1:3]


def cpus(programs: Programs) -> list[Table]:
    table = Table("cpus", ["ns", "Lull for one CPU", "Lull, 1", "Lull, 2", "Boehm, 1", "Boehm, 2",
                           "Lull's gain", "At least", ""])
    compare(programs, table, "trees on each thread", "trees", "-t 2", 1.7)
    compare(programs, table, "mark-tree", "mark-tree", "-i 1", 1.6)
    compare(programs, table, "mark-graph", "mark-graph", "-i 1", 1.6)
    for workload in ("trees", "churn"):
        runs = compare(programs, table, f"{workload} beside an idle CPU", workload, "-i 1", None)
        alone, helped = (times(each_run, "sweeping") for each_run in runs)
        saved = 1 - median(less / more for less, more in zip(helped, alone))
        table.add("of which its thread sweeps", "", f"{median(alone):.2f}", f"{median(helped):.2f}",
                  "", "", f"{saved:.0%} less", "60%", met=saved >= 0.6)
    return [table]
