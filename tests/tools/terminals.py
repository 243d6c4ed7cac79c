"""Each tool, when its reader leaves early and when its terminal has only ASCII."""

import os
import subprocess
import sys

from support import SAMPLES, SCRATCH, expect, saved, scene

TRACE = "@trace 0 begin 1000\n@trace 0 thread main\n@trace 5 end\n"


def guest(script):
    """Stands in for QEMU, whose options become the script's arguments."""
    return "--", "sh", "-c", script


def start(tool, *arguments, stdout):
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for name in "PYTHONIOENCODING", "PYTHONUNBUFFERED":
        environment.pop(name, None)
    return subprocess.run([sys.executable, f"qemu/{tool}.py", *map(str, arguments)], timeout=60,
                          stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE,
                          env=environment, check=False)


def on_ascii_terminal(*command):
    result = start(*command, stdout=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (0, b""), result
    return result.stdout.decode("ascii")


def ends_quietly_without_a_reader(*command):
    """A guest that outlived its tool would keep the pipe of errors open, until the time-out."""
    reader, writer = os.pipe()
    os.close(reader)
    result = start(*command, stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b""), result


def test_the_heap_tool_needs_no_reader():
    ends_quietly_without_a_reader("heap", "list", SAMPLES / "v1-32-bit.log")


def test_the_timeline_needs_no_reader():
    ends_quietly_without_a_reader("timeline", saved(TRACE), SCRATCH / "trace.json")


def test_the_runner_needs_no_reader():
    ends_quietly_without_a_reader("boot", *guest("echo 1..1; exec sleep 100"))


def test_the_shell_needs_no_reader():
    ends_quietly_without_a_reader("shell", *guest("echo 1..1; exec sleep 100"))


def test_the_debuggers_help_needs_no_reader():
    ends_quietly_without_a_reader("debug", "--help")


def test_the_heap_tool_escapes_what_the_terminal_lacks():
    expect(r"\\x1b\[2J\\n\\xfc\n", on_ascii_terminal("heap", "list", scene("links")))


def test_the_runner_escapes_what_the_terminal_lacks():
    output = on_ascii_terminal("boot", *guest(r"printf '1..1\nok 1 \303\274 \377\n'"))
    expect(r"ok 1 \\xfc \\ufffd\n", output)


def test_the_timeline_escapes_what_the_terminal_lacks():
    expect(r"wrote .*\\.*\.json", on_ascii_terminal("timeline", saved(TRACE), SCRATCH / "ü.json"))
