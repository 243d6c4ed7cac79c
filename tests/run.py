#!/usr/bin/env python3
"""Runs the jobs that make has listed, two at a time. Each line of a list holds a name, a time-out
in seconds and a shell command that prints TAP, separated by tabs."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "qemu"))
import ktap  # noqa: E402

TIMED_OUT = 124  # the exit code of timeout(1)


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


def main(lists: list[str]) -> int:
    lines = [line for path in lists for line in Path(path).read_text().splitlines()]
    jobs = [line.split("\t", 2) for line in lines if line.strip()]
    passed = failed = 0
    pool = ThreadPoolExecutor(2)
    try:
        for future in as_completed([pool.submit(run, *job) for job in jobs]):
            outcome = future.result()
            show(outcome)
            passed += outcome.report.passed
            failed += len(outcome.report.failures)
    finally:
        pool.shutdown(cancel_futures=True)
    if not jobs:
        print("no test was selected")
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
