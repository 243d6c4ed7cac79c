"""Instructions counted in the test kernel, under QEMU."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from limits import Limit, limits
from programs import Figures, Programs, output_of, side_by_side
from table import Failure, Table

WINDOW = 200_000


@dataclass(frozen=True)
class Machine:
    name: str
    target: str
    heap: str
    cycles: int
    tools: str = ""


X86 = Machine("x86-64, 64 MiB", "x86_64", "64M", 3)
LARGE_X86 = Machine("x86-64, 1 GiB", "x86_64", "1G", 2)
CORTEX_M3 = Machine("Cortex-M3, 20 MiB", "cortex-m3", "all", 3, "arm-none-eabi-")
MACHINES = [X86, LARGE_X86, CORTEX_M3]

# The image and the command of each boot, longest first. The plain server's cycles do not grow with
# the heap unless it fails, so it runs for a number of messages instead.
BOOTS = {
    "strict server": ("latency", "server strict {cycles}"),
    "masks": ("masks", "pauses strict {cycles}"),
    "plain pauses": ("latency", "barrier; pauses plain {cycles}"),
    "strict pauses": ("latency", "pauses strict {cycles}"),
    "plain server": ("latency", "server plain 0"),
}

Boots = dict[str, Figures]
Finding = tuple[float, str]  # a figure, and what caused it


def worst(prefix: str, *runs: Figures) -> Finding:
    found = [(value, name.removeprefix(prefix))
             for run in runs for name, value in run.items() if name.startswith(prefix)]
    if not found:
        raise Failure(f"the kernel printed no figure that starts with '{prefix}'")
    return max(found)


def unless_forced(finding: Finding, *runs: Figures) -> Finding:
    return (math.inf, "a forced round") if any(run["forced"] for run in runs) else finding


def in_pauses(prefix: str, boots: Boots) -> Finding:
    runs = boots["plain pauses"], boots["strict pauses"]
    return unless_forced(worst(prefix, *runs), *runs)


def in_strict_server(prefix: str, boots: Boots) -> Finding:
    return unless_forced(worst(prefix, boots["strict server"]), boots["strict server"])


def busiest_window(boots: Boots) -> Finding:
    instructions, cause = in_strict_server("window", boots)
    return instructions / WINDOW, cause


def marking_outside_idle(boots: Boots) -> Finding:
    run = boots["plain server"]
    if not run["cycles"]:
        return math.inf, "no cycle ended"
    return 1 - run["idle-marking"] / run["marking"], ""


# How each figure that limits.txt names is found.
FIGURES: dict[str, Callable[[Boots], Finding]] = {
    "mask": lambda boots: worst("mask:", boots["masks"]),
    "slice": partial(in_pauses, "hold:"),
    "handler": partial(in_pauses, "handler:"),
    "barrier": lambda boots: worst("barrier", boots["plain pauses"]),
    "wait": partial(in_strict_server, "wait:"),
    "share": busiest_window,
    "busy-marking": marking_outside_idle,
}


def find(row: Limit, boots: Boots) -> Finding:
    if row.figure not in FIGURES or row.build != "default":
        raise Failure(f"nothing counts the figure '{row.figure}' in the build '{row.build}'")
    return FIGURES[row.figure](boots)


def counted_limits() -> list[Limit]:
    return limits("pauses", "server", "goal")


def name_mask_sites(programs: Programs, machine: Machine, figures: Figures) -> Figures:
    """Each address is a call in a helper, which is inlined into the function that we want."""
    named: Figures = {}
    for name, value in figures.items():
        if name.startswith("mask:"):
            image = programs.build / machine.target / "masks.elf"
            functions = output_of([f"{machine.tools}addr2line", "-if", "-e", str(image),
                                   name.removeprefix("mask:")]).splitlines()[::2]
            name = "mask:" + next((function for function in functions
                                   if not function.startswith("mask")), functions[-1])
        named[name] = max(value, named.get(name, 0))
    return named


def boot(programs: Programs, job: tuple[Machine, str]) -> Figures:
    machine, (image, command) = job[0], BOOTS[job[1]]
    line = f"heap={machine.heap} {command.format(cycles=machine.cycles)}"
    return name_mask_sites(programs, machine, programs.boot(machine.target, image, line))


def latency(programs: Programs) -> list[Table]:
    runs = side_by_side(partial(boot, programs), [(machine, name) for machine in
                                                  (LARGE_X86, X86, CORTEX_M3) for name in BOOTS])
    table = Table("latency", ["Instructions", *(machine.name for machine in MACHINES),
                              "Worst in", "At most", ""])
    for row in counted_limits():
        findings = [find(row, {name: runs[machine, name] for name in BOOTS})
                    for machine in MACHINES]
        cells = [cause if value == math.inf else row.show(value) for value, cause in findings]
        value, cause = max(findings)
        table.add(row.name, *cells, "" if value == math.inf else cause, row.written,
                  met=row.allows(value))
    table.add("Strict server: one message, outside holds",
              *(f"{runs[machine, 'strict server']['pace']:,}" for machine in MACHINES))
    return [table]


def two_cpus(programs: Programs) -> list[Table]:
    others = {"Beside an idle CPU": "", "Beside a rival": "rival; "}
    runs = side_by_side(lambda other: programs.boot(
        "x86_64/with-smp", "latency", f"heap=8M turn 500; {other}server strict 3"), others.values())
    table = Table("two-cpus", ["Instructions", *others, "At most", ""])
    limit = {row.figure: row.value for row in counted_limits()}
    for label, prefix, most in (("The longest hold", "hold:", limit["slice"]),
                                ("The longest wait", "wait:", limit["wait"]),
                                ("The collector's, in any 200,000", "window",
                                 round(limit["share"] * WINDOW))):
        findings = [unless_forced(worst(prefix, run), run) for run in runs.values()]
        table.add(label, *(cause if value == math.inf else f"{value:,}"
                           for value, cause in findings), f"{most:,}", met=max(findings)[0] <= most)
    return [table]


def gaps(programs: Programs) -> list[Table]:
    columns = {"gap": "gap needed", "whole": "all marking", "forced": "forced pause"}
    names = {X86: "x86-64", CORTEX_M3: "Cortex-M3"}
    runs = side_by_side(lambda machine: programs.boot(machine.target, "latency",
                                                      f"heap={machine.heap} gaps"), names)
    table = Table("gaps", ["Live", *(f"{name}: {column}" for name in names.values()
                                     for column in columns.values())])
    for size in (int(name.removeprefix("gap:")) for name in runs[X86] if name.startswith("gap:")):
        counts = [run.get(f"{column}:{size}") for run in runs.values() for column in columns]
        table.add(f"{size} KiB" if size < 1024 else f"{size // 1024} MiB",
                  *(f"{count:,}" if count else "does not fit" for count in counts))
    return [table]


def promises(programs: Programs) -> list[Table]:
    sets = ["None", "Handlers", "Fields", "Both", "Strict"]
    jobs = [(image, number) for number in range(len(sets)) for image in ("latency", "masks")]
    runs = side_by_side(lambda job: programs.boot("cortex-m3", job[0],
                                                  f"heap=4M promises {job[1]}"), jobs)
    table = Table("promises", ["Promises", "Threads wait", "Interrupts masked"])
    for number, name in enumerate(sets):
        table.add(name, f"{runs['latency', number]['wait']:,}",
                  f"{worst('mask:', runs['masks', number])[0]:,}")
    return [table]
