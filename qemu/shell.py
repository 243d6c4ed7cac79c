#!/usr/bin/env python3
"""Runs a QEMU command line whose guest starts its shell. A terminal is handed to QEMU. Any other
input is typed a line at each prompt, since a guest that is still booting would drop it, and its end
leaves the shell."""

import argparse
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO

from boot import ISOLATED
from terminal import run_tool

PROMPT = b"\nlull> "
END_OF_INPUT = b"\x04"


def type_at_prompts(screen: IO[bytes], keyboard: IO[bytes]) -> None:
    recent = b""
    while byte := screen.read(1):
        sys.stdout.buffer.write(byte)
        recent = (recent + byte)[-len(PROMPT):]
        if byte == b"\n" or recent == PROMPT:
            sys.stdout.buffer.flush()
        if recent == PROMPT:
            line = sys.stdin.buffer.readline()
            with suppress(BrokenPipeError):  # QEMU has ended, and its exit code says how
                keyboard.write(line.removesuffix(b"\n") + b"\n" if line else END_OF_INPUT)


def run(command: list[str], seconds: float) -> int:
    pipe = None if sys.stdin.isatty() else subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) as qemu:
        def stop() -> None:
            print(f"\nrun failed: timed out after {seconds:g} s", file=sys.stderr)
            qemu.terminate()

        timer = threading.Timer(seconds, stop)
        timer.start()
        try:
            if qemu.stdin and qemu.stdout:
                type_at_prompts(qemu.stdout, qemu.stdin)
            code = qemu.wait()
            return -1 if not timer.is_alive() else code
        finally:
            timer.cancel()
            qemu.terminate()  # unlike a kill, this lets it put the terminal back as it was


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=12 * 3600, metavar="SECONDS")
    parser.add_argument("--pass-code", type=int, default=0, help="QEMU's exit code for a pass")
    parser.add_argument("qemu", nargs="+", help="QEMU, its machine and its image, after --")
    options = parser.parse_args()

    serial = [] if "-serial" in options.qemu else ["-serial", "stdio"]
    try:
        return int(run(options.qemu + ISOLATED + serial, options.timeout) != options.pass_code)
    except KeyboardInterrupt:
        return 0
    except BrokenPipeError:
        raise
    except OSError as error:
        parser.exit(1, f"run failed: {error}\n")


if __name__ == "__main__":
    run_tool(main)
