"""What bounded pauses cost a program that was not written for them: Duktape, with the plugin."""

import re
import shutil
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from limits import Limit, limits
from programs import Figures, Programs, figures_in, output_of
from table import Failure, Table

TARGETS = {"cortex-m3": "Cortex-M3", "host": "x86-64"}
TURN = re.compile(r"^events-1: (\d+)|spent on (\w+)|the wait ends", re.MULTILINE)


def spent_by_callgrind(program: Path, mode: str) -> Figures:
    """The environment is empty, since it lies on the stack."""
    output = output_of([shutil.which("valgrind") or "valgrind", "-q", "--tool=callgrind",
                        "--collect-atstart=no", "--callgrind-out-file=/dev/null", str(program),
                        mode], {})
    spent: Counter[str] = Counter()
    before = total = wait = with_stack = 0
    for count, purpose in TURN.findall(output):
        if count:
            before, total = total, int(count)
        elif purpose:
            spent[purpose] += total - before
        else:
            wait = max(wait, spent["pause"])
            with_stack = max(with_stack, spent["pause"] + spent["stack"])
            spent.clear()
    return figures_in(output, "# figure ") | {"instructions": spent["program"], "wait": wait,
                                              "wait-with-stack": with_stack}


@dataclass(frozen=True)
class Duktape:
    folder: Path  # the target's

    @cache
    def run(self, program: str, mode: str) -> Figures:
        if (self.folder / "counting").exists():
            return Programs(self.folder.parent).boot(self.folder.name, f"duktape/{program}", mode)
        path = self.folder / f"duktape/{program}.elf"
        if mode == "audit":
            return figures_in(output_of([str(path), mode], {}), "# figure ")
        return spent_by_callgrind(path, mode)

    def code(self, program: str) -> int:
        sizes = output_of(["size", str(self.folder / f"duktape/{program}.o")])
        return int(sizes.splitlines()[1].split()[0])

    def figure(self, name: str) -> float:
        if name == "code":
            return self.code("barriered") / self.code("plain")
        if name in ("lost", "lost-without"):
            return self.run("barriered" if name == "lost" else "forgotten", "audit")["lost"]
        if name in ("wait", "wait-with-stack"):
            return self.run("barriered", "waits")[name]
        strict = self.run("barriered", "strict")
        if name == "instructions":
            return strict[name] / self.run("plain", "default")[name]
        if name == "heap":
            return strict["heap"] / strict["live"]
        if name not in strict:
            raise Failure(f"'duktape' measures no figure '{name}'")
        return strict[name]


def rows_for(target: str) -> list[Limit]:
    return [row for row in limits("duktape") if row.build in ("default", target)]


def unchanged(programs: Programs) -> list[Table]:
    table = Table("unchanged", ["Duktape in strict mode", *TARGETS.values(), "Limit", ""])
    runs = {target: Duktape(programs.build / target) for target in TARGETS}
    for row in limits("duktape"):
        values = {target: run.figure(row.figure) for target, run in runs.items()
                  if row in rows_for(target)}
        table.add(row.name, *(row.show(values[name]) if name in values else "" for name in runs),
                  f"{'at least' if row.is_floor else 'at most'} {row.written}",
                  met=all(map(row.allows, values.values())))
    table.add("Longest wait, with its own stack",
              *(f"{run.figure('wait-with-stack'):,}" for run in runs.values()))
    table.add("The same in the default mode, without the plugin",
              *(f"{run.run('plain', 'default-waits')['wait-with-stack']:,}"
                for run in runs.values()))
    return [table]
