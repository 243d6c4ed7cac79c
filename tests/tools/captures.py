"""Stored dumps, as consoles really deliver them."""

import random
import zlib

from support import (SAMPLES, SCRATCH, by_name, converted, expect, page_data, saved, tool,
                     totals_agree)

from heapdump import page, snapshot
from heapdump.capture import DumpError, Found, find_dumps
from heapdump.decode import DIGITS, decode
from heapdump.identities import identities

SAMPLE = SAMPLES / "v1-32-bit.log"
LINES = SAMPLE.read_bytes().splitlines()
FIRST, SECOND = (at for at, line in enumerate(LINES) if b"@lull dump" in line)
ONE_DUMP = [line.strip() for line in LINES[SECOND:] if b"@lull" in line]


def digits_in(capture):
    return [(found.problem, found.lines) for found in find_dumps("log", capture)]


def refusal(lines):
    return tool("list", saved(b"\n".join(lines)), succeeds=False)


def test_stored_dumps_of_version_1_still_open():
    for bits, session, buffer in (32, 64, 48), (64, 128, 48):
        log = SAMPLES / f"v1-{bits}-bit.log"
        totals_agree(log)
        first, second = (int(line.split()[3]) for line in log.read_text().splitlines()
                         if "opened and closed" in line)
        data = page_data(log)
        sessions = by_name(data)["struct session"]
        assert data["summary"][0].startswith(f"{bits}-bit")
        assert (sessions["count"], sessions["moreCount"]) == (first + second, second)
        assert sessions["retained"] == (first + second) * (session + buffer)
        converted("snapshot", log)


def test_a_noisy_capture_reads_like_a_clean_one():
    clean = digits_in(b"\n".join(LINES))
    assert [problem for problem, _ in clean] == ["", ""]
    for before, after in [
        (b"", b"\r\n"), (b"", b"\r"), (b"", b"\r\r\n"), (b"", b"\n\r"), (b"", b"  \n\n"),
        (b"[   12.345678] ", b"\n"), (b"2031-01-02T03:04:05.678Z\tI (77) gc: ", b"\n"),
        (b"\x1b[0;32m", b"\x1b[0m\x1b[K\r\n"), (b"\xff\xfe\0", b"\0\n"),
        (b"", b"\nwifi: connected, ask @lull for help\n"), (b"tick", b"face to face\n"),
    ]:
        assert digits_in(b"".join(before + line + after for line in LINES)) == clean, after
    assert digits_in(b"\n".join(line for line in LINES for _ in range(2))) == clean
    assert digits_in(b"\n".join(LINES).replace(b"A", b"\x1b[1mA\x1b(B\x1b[m")) == clean
    assert digits_in(SAMPLE.read_text().encode("utf-16")) == clean


def test_damage_is_named_with_its_line():
    head, line, tail = ONE_DUMP[:4], ONE_DUMP[4], ONE_DUMP[5:]
    flipped = line[:20] + (b"B" if line[20:21] == b"A" else b"A") + line[21:]
    expect(r"damaged at .*console.log:5: the checksum", refusal([*head, flipped, *tail]))
    expect(r"damaged at .*:5: the line is garbled",
           refusal([*head, line[:30] + b"irq 7!", line[30:], *tail]))
    expect(r"damaged at .*:5: 1 of its lines went missing", refusal(head + tail))
    expect(r"damaged at .*:5: .*out of order", refusal([*head, head[1], line, *tail]))
    expect(r"cut off after .*:4\n", refusal([*head, line[:30]]))
    expect(r"dump at .*:1 has lost its beginning", refusal(tail))
    expect(r"dump at .*:2 has format version 2,", refusal([b"", b"@lull dump 2", *ONE_DUMP[1:]]))
    expect("holds no dump", refusal([b"nothing here"]))
    expect("holds no dump", refusal([]))
    expect("No such file", tool("list", SCRATCH / "absent", succeeds=False))


def test_no_lost_or_changed_byte_goes_unnoticed():
    capture = b"\n".join(ONE_DUMP)
    clean = digits_in(capture)
    for at in [*range(200), *range(len(capture) - 100, len(capture))]:
        for replacement in b"", bytes([capture[at] ^ 1]):
            result = digits_in(capture[:at] + replacement + capture[at + 1:])
            assert result == clean or all(problem for problem, _ in result), at


def test_a_broken_dump_leaves_the_others_usable():
    expect("cut off.* --dump N chooses one: 1\n", refusal(LINES[:SECOND + 3]))
    log = saved(b"\n".join(LINES[:SECOND + 3]))
    assert tool("list", "--dump", 1, log).endswith(tool("list", "--dump", 1, SAMPLE))
    rebooted = tool("list", saved(b"\n".join(LINES[:FIRST + 3] + LINES)))
    assert rebooted.startswith("warning:") and rebooted.endswith(tool("list", SAMPLE))
    expect("no dump 3; the last is 2", tool("list", "--dump", 3, SAMPLE, succeeds=False))


def test_growth_works_across_files_and_backwards():
    logs = saved(b"\n".join(LINES[:SECOND]), "a.log"), saved(b"\n".join(LINES[SECOND:]), "b.log")
    more = by_name(page_data(*logs))["struct session"]["moreSize"]
    assert more > 0
    assert by_name(page_data("--dump", 1, "--since", 2, *logs))["struct session"][
        "moreSize"] == -more


def test_a_log_is_never_overwritten():
    log = saved(SAMPLE.read_bytes())
    expect("would be overwritten", tool("page", "-o", log, log, succeeds=False))
    assert log.read_bytes() == SAMPLE.read_bytes()


def test_the_checksum_is_the_usual_crc_32():
    digits = b"".join(line.split()[2] for line in ONE_DUMP[1:])
    assert int(ONE_DUMP[-1].split()[3], 16) == zlib.crc32(digits)


def test_nonsense_with_a_good_checksum_converts_or_is_refused():
    digits, choice, refused = b"".join(digits_in(b"\n".join(LINES))[0][1]), random.Random(1), 0
    for _ in range(300):
        at = choice.randrange(len(digits))
        changed = digits[:at] + bytes([choice.choice(DIGITS)]) + digits[at + choice.randrange(3):]
        try:
            heap = decode(Found("log:1", lines=[changed]))
        except DumpError:
            refused += 1
            continue
        page.render(heap, heap)
        snapshot.render(heap, identities([heap, heap]))
    assert 0 < refused < 300
