"""Flash, RAM and stack on Cortex-M3."""

import re
from collections.abc import Mapping
from pathlib import Path

from limits import Limit, limits
from programs import Programs
from table import Failure, Table


def bytes_in_map(path: Path, sections: str) -> int:
    """Of the library's input sections, those that the linker kept."""
    kept = path.read_text().partition("Linker script and memory map")[2]
    sizes = re.findall(rf"^ (?:{sections})\S*\s+0x\w+\s+(0x\w+) \S*liblull\.a", kept, re.MULTILINE)
    if not sizes:
        raise Failure(f"{path} shows nothing of Lull")
    return sum(int(size, 16) for size in sizes)


def sizes(programs: Programs, target: str, folder: str) -> Mapping[str, float]:
    path = programs.build / target / folder / "size.map"
    pool = programs.boot(target, f"{folder}/pool", "")
    return {"flash": bytes_in_map(path, r"\.text|\.rodata|\.data"),
            "statics": bytes_in_map(path, r"\.data|\.bss|COMMON"),
            "least-pool": pool["least-pool"], "overhead": pool["overhead"] / pool["total"]}


def depths(programs: Programs, target: str, folder: str) -> Mapping[str, float]:
    return programs.boot(target, f"{folder}/depth", "")


SUITES = {"size": sizes, "stack": depths}


def measure(programs: Programs, target: str, suite: str) -> dict[Limit, float]:
    rows = limits(suite)
    builds = {build: SUITES[suite](programs, target, "." if build == "default" else f"with-{build}")
              for build in {row.build for row in rows}}
    for row in rows:
        if row.figure not in builds[row.build]:
            raise Failure(f"'{suite}' measures no figure '{row.figure}'")
    return {row: builds[row.build][row.figure] for row in rows}


def table_of(programs: Programs, suite: str, heading: str) -> list[Table]:
    table = Table(suite, [heading, "Lull", "At most", ""])
    for row, value in measure(programs, "cortex-m3", suite).items():
        table.add(row.name, row.show(value), row.written, met=row.allows(value))
    return [table]


def size(programs: Programs) -> list[Table]:
    return table_of(programs, "size", "Cortex-M3 at -Os, in bytes")


def stack(programs: Programs) -> list[Table]:
    return table_of(programs, "stack", "Cortex-M3, in bytes of stack")
