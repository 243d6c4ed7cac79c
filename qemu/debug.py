#!/usr/bin/env python3
"""Runs a QEMU command line under GDB, with Lull's commands loaded. The guest stops at kernel_main,
and again before it powers off. Its console is shown, and takes no input."""

import argparse
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from boot import ISOLATED
from terminal import run_tool


def gdb_command(image: str, stub: Path) -> list[str]:
    """With the host's Linux as the ABI, GDB would set registers that bare metal lacks."""
    setup = [f"source {Path(__file__).with_name('gdb_commands.py')}", "set remotetimeout 30",
             f"target remote {stub}", "tbreak kernel_main", "break board_power_off", "continue"]
    return ["gdb-multiarch", "-q", "-iex", "set osabi none", image,
            *(word for line in setup for word in ("-ex", line))]


def debug(options: argparse.Namespace, stub: Path) -> int:
    """The stub's socket is in a private folder, and listens before either program starts. QEMU has
    a session of its own, so that Ctrl-C reaches only GDB."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(stub))
        listener.listen()
        command = ["timeout", str(options.timeout), *options.qemu, *ISOLATED,
                   *([] if "-serial" in options.qemu else ["-serial", "stdio"]), "-S", "-chardev",
                   f"socket,id=stub,fd={listener.fileno()},server=on,wait=off",
                   "-gdb", "chardev:stub"]
        qemu = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[listener.fileno()],
                                start_new_session=True)
    try:
        return subprocess.call(gdb_command(options.image, stub) + shlex.split(options.gdb_flags))
    finally:
        qemu.terminate()
        qemu.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=12 * 3600, metavar="SECONDS")
    parser.add_argument("--gdb-flags", default="", help="more options for GDB, as in a shell")
    parser.add_argument("image", help="the ELF file")
    parser.add_argument("qemu", nargs="+", help="QEMU, its machine and its image, after --")
    options = parser.parse_args()

    signal.signal(signal.SIGINT, lambda *_: None)
    for ending in signal.SIGTERM, signal.SIGHUP:
        signal.signal(ending, lambda *_: sys.exit(1))
    try:
        with tempfile.TemporaryDirectory() as folder:
            return debug(options, Path(folder, "stub"))
    except (OSError, ValueError) as error:
        parser.exit(1, f"debug failed: {error}\n")


if __name__ == "__main__":
    run_tool(main)
