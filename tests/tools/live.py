"""The test kernel under QEMU: the walk-through of docs/dumps.md, panics, GDB and traces."""

import functools
import json
import re
import shlex
from unittest import SkipTest

from support import (BOOT, BUILD, SCRATCH, by_name, converted, expect, page_data, run, saved, tool,
                     totals_agree)

QEMU = BOOT[BOOT.index("--") + 1:]
PATH = r"struct server \w+ \.closed\b.*\n.*-> struct session"


def boot(image, commands, *options, succeeds=True):
    return run("qemu/boot.py", *BOOT, "-kernel", BUILD / f"{image}.elf", "-append", commands,
               *options, succeeds=succeeds)


def debug(commands, *lines):
    flags = shlex.join(["-nx", "-batch", *(word for line in lines for word in ("-ex", line))])
    image = BUILD / "debugged.elf"
    return run("qemu/debug.py", "--timeout=90", f"--gdb-flags={flags}", image, "--", *QEMU,
               "-kernel", image, "-append", commands)


def sessions(output):
    return [int(count) for count in re.findall(r"opened and closed (\d+) sessions", output)]


@functools.cache
def leak():
    return boot("kernel", "demo leak; heap dump; demo leak; stat gc; heap dump")


def test_totals_agree_with_stat_gc():
    totals_agree(saved(leak()))
    converted("snapshot", saved(leak()))


def test_obj_why_finds_the_leak():
    address = expect(r"the last at (\w+)", leak())[1]
    expect(PATH, boot("kernel", f"demo leak; obj why {address}"))


def test_the_page_finds_the_leak():
    types = by_name(page_data(saved(leak())))
    grown = max((entry for name, entry in types.items() if name != "(data)"),
                key=lambda entry: entry["moreSize"])
    assert (grown["name"], grown["moreCount"]) == ("struct session", sessions(leak())[1])
    assert ["struct server .closed", 1] in grown["holders"]
    expect(PATH, "\n".join(grown["examples"][0]["lines"]))


def test_gdb_finds_the_leak():
    dump = SCRATCH / "from gdb.log"
    output = debug("demo leak; stat gc", "continue", "lull list", "lull list struct session",
                   "lull why server->closed", "lull what server->closed->buffer + 3",
                   "lull what 16", "lull why", "lull why nonesuch", "lull list nonesuch",
                   "set var server->closed->next->next->next = 0", "lull list", "lull dump",
                   f"lull dump '{dump}'")
    expect(rf" {sessions(output)[0]} +0  struct session", output)
    expect(r"root slots at \w+ <server>\n-> " + PATH, output)
    expect(r"is 3 bytes into \(data\)", output)
    expect(r"0x10 is outside Lull's memory\ngive an address.*\nNo symbol .*\nno object has", output)
    expect(r" [1-9]\d+  struct session", output)  # garbage, once the list is cut
    expect("usage: lull dump", output)
    totals_agree(saved(output + dump.read_text()))


def test_the_target_runs_on_after_gdb_has_looked_inside_a_slice():
    output = debug("heap=32K demo leak; gc collect; heap verify", "tbreak demo_leak", "continue",
                   "break lull_sweep", "continue", "lull list", "delete $bpnum", "continue",
                   "lull list", "print status")
    assert len(re.findall(rf" {sessions(output)[0]} +0  struct session", output)) == 2, output
    expect(r"ok 4 heap verify[\s\S]*\$1 = 0", output)


def test_gdb_dumps_an_idle_target_again_and_again():
    """QEMU now and then reports a breakpoint twice, which once put a batch in twice."""
    dump = SCRATCH / "idle.log"
    interrupt = "py import os, threading; threading.Timer(.2, os.kill, (os.getpid(), 2)).start()"
    output = debug("demo leak; shell", "tbreak line_read", "continue", interrupt, "continue",
                   *[f"lull dump {dump}"] * 10)
    listing = tool("list", "--dump", 10, dump)
    assert "warning" not in listing, listing
    expect(rf" {sessions(output)[0]} +0  struct session", listing)


def test_gdb_says_when_lull_has_not_started():
    expect("LULL_NOT_STARTED", debug("demo leak", "lull list", "print 1"))


def test_a_fault_handler_dumps_the_heap():
    output = boot("tests", "demo leak; heap dump contents on panic; misbehave fault",
                  succeeds=False)
    if "microbit" in QEMU or "lm3s6965evb" in QEMU:
        expect("stacks are too small for a dump in a panic", output)
        return
    expect("Bail out! CPU fault.*\n@lull dump 1", output)
    expect(rf"stopped system[\s\S]* {sessions(output)[0]} +0  struct session",
           tool("list", saved(output)))
    expect(r"\n\+0 +[0-9a-f]{2} ",
           tool("why", expect(r"the last at (\w+)", output)[1], saved(output)))


def need_room_for_regions():
    if "microbit" in QEMU:
        raise SkipTest("the board has too little RAM for regions")


def test_a_dump_shows_the_roles_of_regions():
    need_room_for_regions()
    dump = saved(boot("kernel", "heap=256K demo generations; stat gc; heap dump"))
    totals_agree(dump)
    expect(r"regions: [1-9]\d* eden, [1-9]\d* survivor, [1-9]\d* old, [1-9]\d* humongous",
           tool("list", dump))


def test_a_trace_shows_young_and_mixed_collections_and_roles():
    need_room_for_regions()
    output = boot("traced", "heap=128K trace demo generations", "-icount", "shift=6,sleep=off")
    run("qemu/timeline.py", saved(output), SCRATCH / "regions.json")
    events = json.loads((SCRATCH / "regions.json").read_text())["traceEvents"]
    assert {"young", "mixed"} <= {event["name"].split()[0] for event in events}
    assert {event["name"] for event in events if event["ph"] == "C"
            and event["args"].get("bytes") and "regions" in event["name"]} == {
        f"{role} regions" for role in ("eden", "survivor", "old", "humongous")}


def test_a_trace_shows_threads_interrupts_and_slices():
    output = boot("traced", "heap=48K trace demo", "-icount", "shift=6,sleep=off")
    run("qemu/timeline.py", saved(output), SCRATCH / "trace.json")
    events = json.loads((SCRATCH / "trace.json").read_text())["traceEvents"]
    tracks = {event["args"]["name"]: [(each["ts"], each["ts"] + each["dur"], each["name"])
                                      for each in events
                                      if each["ph"] == "X" and each["tid"] == event["tid"]]
              for event in events if event["name"] == "thread_name"}
    assert {name for _, _, name in tracks["collector phase"]} == {"marking", "sweeping"}
    assert any(event["ph"] == "C" for event in events)

    threads = sorted(each for name in tracks if name.startswith("thread ") for each in tracks[name])
    assert len({name for _, _, name in threads}) >= 4
    assert all(abs(one[1] - other[0]) < 0.01 for one, other in zip(threads, threads[1:]))
    idle = [(start, end) for start, end, cause in tracks["collector slices"] if cause == "idle"]
    assert idle and all(any(start <= begin and finish <= end + 0.01
                            for start, end, _ in tracks["thread idle"]) for begin, finish in idle)
    ticks = [start for start, _, _ in tracks["interrupts"]]
    gaps = sorted(after - before for before, after in zip(ticks, ticks[1:]))
    # The timer runs at 1 kHz, but an emulated SysTick skips ticks while the CPU sleeps.
    assert 900 < gaps[len(gaps) // 4] < 1100, gaps

    cut = saved(output[:output.index("@trace 0 end")])
    expect("cut off", run("qemu/timeline.py", cut, SCRATCH / "none", succeeds=False))
