#!/usr/bin/env python3
"""Runs the jobs that make has listed, two at a time. Each line of a list holds a name, a time-out
in seconds and a shell command that prints TAP, separated by tabs. Of the jobs that are
waiting, the one with the longest time-out starts next."""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "qemu"))
import ktap  # noqa: E402

TIMED_OUT = 124  # the exit code of timeout(1)
AT_A_TIME = 2
POLL_SECONDS = 0.2


@dataclass
class Outcome:
    name: str
    command: str
    output: str
    seconds: float
    report: ktap.Report


def run(name: str, limit: str, command: str) -> Outcome:
    start = time.monotonic()
    job = subprocess.run(["timeout", "--kill-after=5", limit, "sh", "-c", command],
                         stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                         text=True, errors="replace", check=False)
    report = ktap.judge(job.stdout)
    if job.returncode == TIMED_OUT:
        report.failures.append(f"timed out after {limit} s")
    elif job.returncode != 0 and not report.failures:
        report.failures.append(f"exited with {job.returncode}")
    return Outcome(name, command, job.stdout, time.monotonic() - start, report)


def show(outcome: Outcome) -> None:
    report = outcome.report
    if report.failures:
        print(f"FAIL {outcome.name}\n$ {outcome.command}\n{outcome.output.rstrip()}")
        for failure in report.failures:
            print(f"FAIL {outcome.name}: {failure}")
    else:
        skipped = f", {report.skipped} skipped" if report.skipped else ""
        print(f"ok   {outcome.name} ({report.passed} passed{skipped}, {outcome.seconds:.1f} s)")
    sys.stdout.flush()


def jobs_in(path: Path) -> list[list[str]]:
    return [line.split("\t", 2) for line in path.read_text().splitlines() if line.strip()]


def outcomes(lists: list[Path], build: "subprocess.Popen[bytes] | None") -> Iterator[Outcome]:
    """Takes up each list once `build` has written it, and starts no job after that has failed."""
    waiting: list[list[str]] = []
    running: set[Future[Outcome]] = set()
    with ThreadPoolExecutor(AT_A_TIME) as pool:
        while lists or waiting or running:
            status = build.poll() if build else 0
            written = [path for path in lists if status == 0 or path.exists()]
            waiting += [job for path in written for job in jobs_in(path)]
            lists = [path for path in lists if path not in written]
            if status:
                lists, waiting = [], []
            waiting.sort(key=lambda job: -float(job[1]))
            while waiting and len(running) < AT_A_TIME:
                running.add(pool.submit(run, *waiting.pop(0)))
            if lists and not running:
                time.sleep(POLL_SECONDS)
            done, running = wait(running, POLL_SECONDS, FIRST_COMPLETED)
            yield from (future.result() for future in done)


def start_build(command: str, lists: list[Path]) -> "subprocess.Popen[bytes]":
    """With several lists it gives way to the jobs. It inherits the pipes of make's job server."""
    for path in lists:
        path.unlink(missing_ok=True)
    return subprocess.Popen(["nice", "-n", "19" if lists[1:] else "0", "sh", "-c", command],
                            close_fds=False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", metavar="COMMAND", help="writes the lists, each at one go")
    parser.add_argument("lists", nargs="+", type=Path)
    options = parser.parse_args()
    build = start_build(options.build, options.lists) if options.build else None
    jobs = passed = failed = 0
    for outcome in outcomes(options.lists, build):
        show(outcome)
        jobs += 1
        passed += outcome.report.passed
        failed += len(outcome.report.failures)
    if build and build.wait():
        print("the build failed")
        return 1
    if not jobs:
        print("no test was selected")
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
