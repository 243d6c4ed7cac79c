"""Regions beside plain mark-sweep, counted under QEMU."""

from programs import Programs, side_by_side
from table import Table


def millions(count: int) -> str:
    return f"{count / 1e6:,.0f}M"


def regions(programs: Programs) -> list[Table]:
    loads = ["80M stable movable", "80M stable fixed", "16M renewed movable",
             "16M littered movable"]
    bare = [f"{load.rsplit(maxsplit=1)[0]} plain" for load in loads]
    results = side_by_side(lambda line: programs.boot("x86_64", "regions", f"heap={line}"),
                           list(dict.fromkeys(loads + bare)))
    runs, without = [results[load] for load in loads], [results[load] for load in bare]
    table = Table("regions", ["Instructions", "stable", "stable, fixed types", "renewed",
                              "littered", "Limit", ""])
    for name, key in ("All", "all"), ("The collector's", "collector"):
        table.add(f"{name}, without regions", *(millions(run[key]) for run in without))
        table.add(name, *(millions(run[key]) for run in runs))
    shares = [run["collector"] / plain["collector"]
              for run, plain in zip(runs, without, strict=True)]
    table.add("The one over the other, for stable data", *(f"{share:.1%}" for share in shares[:2]),
              "", "", "20%", met=max(shares[:2]) <= 0.2)
    table.add("The same, for any", *(f"{share:.1%}" for share in shares), "200%",
              met=max(shares) <= 2)
    table.add("Young collections; mixed ones",
              *(f"{run['young']:,}; {run['mixed']:,}" for run in runs))
    within = [1 - run["collections-over"] / run["collections"] for run in runs]
    table.add("Collections within 100,000", *(f"{share:.2%}" for share in within), "99%",
              met=min(within) >= 0.99)
    table.add("The longest pause", *(f"{run['longest']:,}" for run in runs))
    cards = [run["card-bytes"] / run["heap"] for run in runs]
    table.add("Cards and remembered sets", *(f"{share:.1%}" for share in cards), "3%",
              met=max(cards) < 0.03)
    table.add("All that regions add to the tables",
              *(f"{run['own-bytes'] / run['heap']:.1%}" for run in runs))
    return [table]
