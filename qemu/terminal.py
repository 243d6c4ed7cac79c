"""How each of these tools treats its standard output."""

import io
import os
import signal
import sys
from collections.abc import Callable
from typing import NoReturn


def run_tool(main: Callable[[], int | None]) -> NoReturn:
    """Escapes what the terminal cannot show. If the reader leaves, or on Ctrl-C, exits quietly with
    the status that a shell gives for the signal, but only after `main` has stopped its QEMU."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            sys.exit(main())
        finally:
            print(end="", flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more
        sys.exit(128 + signal.SIGPIPE)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
