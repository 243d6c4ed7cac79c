#!/usr/bin/env python3
"""Runs a QEMU command line with the console on standard output, and exits 0 only if the guest
powered off with its pass code after completing every test plan. An exit code alone proves little:
QEMU also exits quietly after a triple fault."""

import argparse
import subprocess
import sys
import threading

import ktap
from terminal import run_tool

ISOLATED = "-accel tcg -nic none -display none -monitor none -no-reboot".split()


def run(command: list[str], seconds: float) -> tuple[int | None, str]:
    """Returns the exit code, or None after a time-out, and what the guest printed."""
    timed_out = threading.Event()
    lines = []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8", errors="replace") as qemu:
        def stop() -> None:
            timed_out.set()
            qemu.kill()

        timer = threading.Timer(seconds, stop)
        timer.start()
        try:
            for line in qemu.stdout or ():
                print(line, end="", flush=True)
                lines.append(line)
            qemu.wait()
        finally:
            timer.cancel()
            qemu.kill()
    return None if timed_out.is_set() else qemu.returncode, "".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=100, metavar="SECONDS")
    parser.add_argument("--pass-code", type=int, default=0, help="QEMU's exit code for a pass")
    parser.add_argument("qemu", nargs="+", help="QEMU, its machine and its image, after --")
    options = parser.parse_args()

    serial = [] if "-serial" in options.qemu else ["-serial", "stdio"]
    try:
        code, output = run(options.qemu + ISOLATED + serial, options.timeout)
    except BrokenPipeError:
        raise
    except OSError as error:
        parser.exit(1, f"run failed: {error}\n")

    failures = ktap.judge(output).failures
    if code is None:
        failures.insert(0, f"timed out after {options.timeout:g} s")
    elif code != options.pass_code:
        failures.append(f"QEMU exited with {code}, and a pass is {options.pass_code}")
    for failure in failures:
        print(f"run failed: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    run_tool(main)
