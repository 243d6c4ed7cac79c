"""What the tests of the host tools share."""

import functools
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, "qemu")

SPLIT = (sys.argv + ["--"]).index("--")
BUILD, MODULES, BOOT = Path(sys.argv[1]), sys.argv[2:SPLIT], sys.argv[SPLIT + 1:]
SAMPLES = Path("tests/tools/samples")
FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(FOLDER.name)

# As in scenes.c.
AWKWARD = '</script><!--<img src=x onerror="document.title=1">\'\\&amp; $data \x1b[2J\nü'


def run(*command, succeeds=True):
    result = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    assert (result.returncode == 0) == succeeds and "Traceback" not in result.stdout, result.stdout
    return result.stdout


def tool(*arguments, succeeds=True):
    return run(sys.executable, "qemu/heap.py", *arguments, succeeds=succeeds)


def saved(data, name="console.log"):
    (SCRATCH / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return SCRATCH / name


def converted(command, *arguments):
    output = SCRATCH / {"page": "heap.html", "snapshot": "heap.heapsnapshot"}[command]
    tool(command, "-o", output, *arguments)
    return output


def page_data(*arguments):
    html = converted("page", *arguments).read_text(encoding="utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script', html)[1])


def by_name(page):
    return {entry["name"]: entry for entry in page["types"]}


@functools.cache
def scene(name):
    return saved(run(BUILD / "scenes", name), f"{name}.log")


def expect(pattern, text):
    found = re.search(pattern, text)
    assert found, f"no {pattern!r} in:\n{text[-3000:]}"
    return found


def totals_agree(log, *options):
    """With the last report of the statistics in that log."""
    total, used, free, overhead = re.findall(
        r"memory +(\d+) bytes: (\d+) used, (\d+) free, (\d+) for", log.read_text())[-1]
    expect(f"bytes: {total} total, {used} used, {free} free, {overhead} overhead",
           tool("list", log, *options))
