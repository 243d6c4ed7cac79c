"""The distribution of the time that one call takes."""

from pathlib import Path
from statistics import median

from programs import Programs, output_of
from table import Table

ROUNDS = 3
FLOOR = 100
STRICT, INCREMENTAL = "Lull, strict", "Boehm, incremental"
PLOTTED = {STRICT: ("lull", "ring"), "Lull, default": ("lull", "ring-default"),
           INCREMENTAL: ("boehm", "ring"), "Boehm, default": ("boehm", "ring-default")}
CONTENDERS = PLOTTED | {"glibc": ("glibc", "ring"), "mimalloc": ("mimalloc", "ring")}


def plot(medians: dict[str, dict[str, float]], data: Path, picture: Path) -> None:
    """One row for each rank: its share of the calls, then each contender's microseconds."""
    ranks = [name for name in medians[STRICT] if name.startswith("call-")]
    rows = [["share", *(f'"{label}"' for label in PLOTTED)]]
    rows += [[str(int(rank.removeprefix("call-")) / medians[STRICT]["operations"]),
              *(str(medians[label][rank] / 1000) for label in PLOTTED)] for rank in ranks]
    data.write_text("".join(" ".join(row) + "\n" for row in rows))
    script = Path(__file__).with_name("pauses.gnuplot")
    picture.write_text(output_of(["gnuplot", "-c", str(script), str(data)]))


def ring(programs: Programs, picture: Path) -> list[Table]:
    timed = programs.interleave([*CONTENDERS.values()], ROUNDS)
    medians = {label: {name: float(median(run[name] for run in runs)) for name in runs[0]}
               for label, runs in zip(CONTENDERS, timed)}
    plot(medians, programs.build / "host/bench/pauses.data", picture)

    ratio = medians[INCREMENTAL]["longest"] / medians[STRICT]["99.999%"]
    table = Table("ring", ["ring, in µs", "99.999th percentile", "Longest",
                           "Incremental Boehm's longest over that percentile", "At least", ""])
    for label, figures in medians.items():
        cells = [label, *(f"{figures[name] / 1000:,.1f}" for name in ("99.999%", "longest"))]
        if label == STRICT:
            table.add(*cells, f"{ratio:,.0f}x", f"{FLOOR}x", met=ratio >= FLOOR)
        else:
            table.add(*cells)
    return [table]
