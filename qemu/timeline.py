#!/usr/bin/env python3
"""Turns the log of the kernel's `trace` command into Trace Event JSON, which Perfetto opens."""

import argparse
import json
import re
import sys
from pathlib import Path

from terminal import run_tool

EVENT = re.compile(r"@trace ([0-9a-f]+) (\w+) ?(.*)")
INTERRUPTS, PAUSES, PHASES = "interrupts", "collector slices", "collector phase"


class Timeline:
    """Each track has one slice open at most, so slices never overlap within a track."""

    def __init__(self) -> None:
        self.events: list[dict[str, object]] = [
            {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "Lull test kernel"}}]
        self.tracks: dict[str, int] = {}
        self.open: dict[str, tuple[str, float]] = {}
        self.cpu = ""  # what the names of its tracks start with, if there are several
        self.running: dict[str, str] = {}
        self.now = 0.0  # in microseconds
        self.track_number(PHASES)

    def track_number(self, track: str) -> int:
        if track not in self.tracks:
            self.tracks[track] = len(self.tracks) + 2
            self.events.append({"ph": "M", "pid": 1, "tid": self.tracks[track],
                                "name": "thread_name", "args": {"name": track}})
        return self.tracks[track]

    def end(self, track: str) -> None:
        if track in self.open:
            name, start = self.open.pop(track)
            self.events.append({"ph": "X", "pid": 1, "tid": self.track_number(track), "cat": "lull",
                                "name": name, "ts": start, "dur": round(self.now - start, 3)})

    def begin(self, track: str, name: str) -> None:
        self.end(track)
        self.open[track] = (name, self.now)

    def add(self, kind: str, detail: str) -> None:
        match kind:
            case "cpu":
                self.cpu = f"CPU {int(detail)}: "
            case "thread":
                for track in INTERRUPTS, PAUSES:
                    self.track_number(self.cpu + track)
                self.end(self.running.get(self.cpu, ""))
                self.running[self.cpu] = f"{self.cpu}thread {detail}"
                self.begin(self.running[self.cpu], detail)
            case "interrupt":
                self.begin(self.cpu + INTERRUPTS, detail)
            case "return":
                self.end(self.cpu + INTERRUPTS)
            case "pause":
                self.begin(self.cpu + PAUSES, detail)
            case "resume":
                self.end(self.cpu + PAUSES)
            case "phase":
                self.begin(PHASES, detail)
            case "rest":
                self.end(PHASES)
            case "used":
                self.events.append({"ph": "C", "pid": 1, "name": "heap", "ts": self.now,
                                    "args": {"used bytes": int(detail)}})
            case "collection":
                if pause := self.open.get(self.cpu + PAUSES):  # it may be older than the trace
                    cause, start = pause
                    self.open[self.cpu + PAUSES] = (f"{detail} ({cause})", start)
            case "eden" | "survivor" | "old" | "humongous":
                self.events.append({"ph": "C", "pid": 1, "name": f"{kind} regions", "ts": self.now,
                                    "args": {"bytes": int(detail)}})
            case "end":
                for track in list(self.open):
                    self.end(track)
            case _:
                raise ValueError(f"'{kind}' is no kind of event")


def convert(log: str) -> Timeline:
    """An event carries the ticks of the clock since the one before."""
    timeline, khz, ticks = None, 0, 0
    for number, line in enumerate(log.splitlines(), 1):
        if not (event := EVENT.search(line)):
            continue
        try:
            if event[2] == "begin":
                timeline, khz, ticks = Timeline(), int(event[3]), 0
            elif timeline:
                ticks += int(event[1], 16)
                timeline.now = round(ticks * 1000 / khz, 3)
                timeline.add(event[2], event[3])
                if event[2] == "end":
                    return timeline
        except (ValueError, ZeroDivisionError) as error:
            raise ValueError(f"the trace is damaged at line {number}: {error}") from None
    raise ValueError("the trace is cut off" if timeline else "the log holds no trace")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    try:
        timeline = convert(options.log.read_text(encoding="utf-8", errors="replace"))
        options.output.write_text(json.dumps({"traceEvents": timeline.events}), encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    print(f"wrote {options.output}, {timeline.now / 1000:.1f} ms long; open it in ui.perfetto.dev")


if __name__ == "__main__":
    run_tool(main)
