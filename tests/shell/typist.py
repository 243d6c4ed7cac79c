#!/usr/bin/env python3
"""typist.py --all|--few COMMAND...: types at the shell that COMMAND boots, and prints TAP."""

import os
import pty
import re
import subprocess
import sys
import traceback


class Shell:
    def __init__(self, command, on_terminal=False):
        if on_terminal:
            self.screen, far_end = pty.openpty()
            self.keyboard = self.screen
            self.process = subprocess.Popen(command, stdin=far_end, stdout=far_end)
            os.close(far_end)
        else:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.screen, self.keyboard = self.process.stdout.fileno(), self.process.stdin.fileno()
        self.command = command
        self.read_to_prompt()

    def read_to_prompt(self):
        text = b""
        while not text.endswith(b"\nlull> "):
            more = os.read(self.screen, 4096)
            assert more, f"the shell ended after: {text!r}"
            text += more
        return text.decode("latin-1").replace("\r", "")

    def __call__(self, keys, enter="\n"):
        """Returns the answer, without the echo and the next prompt."""
        os.write(self.keyboard, (keys + enter).encode("latin-1"))
        return self.read_to_prompt().split("\n", 1)[1].removesuffix("lull> ")


def expect(pattern, text):
    match = re.search(pattern, text, re.MULTILINE)
    assert match, f"no {pattern!r} in:\n{text}"
    return match


def backspace_takes_a_character_back(shell):
    expect("is sound", shell("\b\x7fheap verx\x7fiy\bfy"))


def the_leak_is_found_by_its_address(shell):
    count = int(expect(r"closed (\d+) sessions", shell("demo leak; gc collect"))[1])
    example = expect(rf"^ +\d+ +{count}  struct session +(0x\w+)$", shell("obj list"))[1]
    path = shell(f"obj why {example}")
    expect(r"is alive:\n  root slots .*\n  -> struct server 0x\w+ \.closed\n", path)
    expect(rf"-> struct session {example}\n$", path)
    assert "guess" not in path, path


def help_lists_the_commands_in_order(shell):
    names = re.findall(r"^# (.{14})", shell("help"), re.MULTILINE)
    assert names == sorted(names) and "obj why".ljust(14) in names, names
    assert shell("help stat").count("\n") == 1


def an_empty_line_gives_a_new_prompt(shell):
    for keys in "", "   ", ";;", "junk\x15", "\r":
        assert shell(keys) == ""


def an_over_long_line_is_refused_whole(shell):
    answer = shell("heap verify;" + "x" * 1000)
    assert "80 characters at most" in answer and "sound" not in answer, answer
    expect("is sound", shell("heap verify".ljust(80)))
    expect("is sound", shell("heap verify" + "x" * 100 + "\b" * 100))


def arrow_keys_and_stray_bytes_are_ignored(shell):
    expect("is sound", shell("\x1b[Aheap\t\x1b[1;5Dver\x00\xff\x1bOPify"))


def a_bad_address_is_named(shell):
    for address in "0x0", "0xffffffff":
        expect(f"{address} is outside the heap", shell(f"obj why {address}"))
    for text in "", "0x", "0xg", "12", "0x" + "f" * 17, "%s%n":
        expect(f"'{text}' is neither an address", shell(f"obj why {text}"))
    bank = expect(r"bank (0x\w+)-", shell("heap map"))[1]
    expect(f"there is no object at {bank}", shell(f"obj why {bank}"))


def half_a_command_lists_its_completions(shell):
    expect(r"no command 'obj'.*\n(# obj .*\n){4}", shell("obj"))
    expect("this is the shell", shell("shell"))


def settings_change_and_bad_ones_do_not(shell):
    shell("gc set slice_work 1K")
    for bad in "slice_work -1", "slice_work", "colour red", "stress hard", "stress cycle 0":
        expect("gc set takes", shell(f"gc set {bad}"))
    expect(r"^stress off 1\nstrict off\nslice_work 1024$", shell("gc set"))


def the_log_has_a_line_for_each_cycle(shell):
    answer = shell("gc collect; gc set log on; gc collect; gc collect; gc set log off; gc collect")
    assert len(re.findall(r"^gc \d+ \(collect\): ", answer, re.MULTILINE)) == 2, answer


def the_list_of_objects_agrees_with_the_statistics(shell):
    used = int(expect(r"(\d+) used", shell("gc collect; stat gc"))[1])
    objects, rest = expect(r"^ *(\d+) +\d+  in all\n *(\d+) ", shell("obj list")).groups()
    assert int(objects) + int(rest) == used and int(objects) > int(rest)


def the_kernel_has_its_roots_and_no_stray_statics(shell):
    expect(r"^static range .*conservative\): [1-9]", shell("obj roots"))
    expect("every static pointer lies in a root", shell("obj audit"))


def each_shape_is_marked_in_full(shell):
    answer = shell("demo shapes 200")
    alone = int(expect(r"(\d+)  \(the kernel alone", answer)[1])
    for shape in "list", "tree", "graph":
        assert int(expect(rf"^ +200 +\d+ +(\d+)  {shape}$", answer)[1]) > alone + 200 * 4, answer
    assert "vertex" not in shell("gc collect; obj list")
    expect(r"room for \d+ objects at most", shell("demo shapes 1G"))
    expect("takes a number", shell("demo shapes 0"))


def a_request_that_fails_is_explained(shell):
    expect("16 bytes fit", shell("heap try 16"))
    expect("too large", shell("heap try 1G"))
    free = expect(r"(\d+) free", shell("gc collect; stat gc"))[1]
    expect(r"; full: (.*\n)+.* struct session", shell(f"heap try {int(free) + 64}"))


def it_works_on_a_terminal(shell):
    terminal = Shell(shell.command, on_terminal=True)
    try:
        expect("is sound", terminal("heap verifx\x7fy", enter="\r"))
        os.write(terminal.keyboard, b"exit\r")
        assert terminal.process.wait() == 0
    finally:
        os.close(terminal.screen)


def the_end_of_input_leaves_and_typing_mistakes_fail_no_run(shell):
    expect("no command", shell("nonsense"))
    shell.process.communicate()
    assert shell.process.returncode == 0


FEW = [backspace_takes_a_character_back, the_leak_is_found_by_its_address]
MORE = [help_lists_the_commands_in_order, an_empty_line_gives_a_new_prompt,
        an_over_long_line_is_refused_whole, arrow_keys_and_stray_bytes_are_ignored,
        a_bad_address_is_named, half_a_command_lists_its_completions,
        settings_change_and_bad_ones_do_not, the_log_has_a_line_for_each_cycle,
        the_list_of_objects_agrees_with_the_statistics,
        the_kernel_has_its_roots_and_no_stray_statics, each_shape_is_marked_in_full,
        a_request_that_fails_is_explained, it_works_on_a_terminal]
LAST = [the_end_of_input_leaves_and_typing_mistakes_fail_no_run]


def main():
    tests = FEW + (MORE if sys.argv[1] == "--all" else []) + LAST
    print(f"1..{len(tests)}")
    shell = Shell(sys.argv[2:])
    failed = False
    for number, test in enumerate(tests, 1):
        result = "ok"
        try:
            test(shell)
        except (AssertionError, OSError):
            print(re.sub("(?m)^", "# ", traceback.format_exc()))
            result, failed = "not ok", True
        print(f"{result} {number} {test.__name__}", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
