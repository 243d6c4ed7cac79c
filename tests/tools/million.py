"""A list of a million objects with two links each. The times are shown, and not judged."""

import os

from support import by_name, converted, page_data, scene


def timed(what, action):
    before = sum(os.times()[2:4])
    result = action()
    print(f"# {what}: {sum(os.times()[2:4]) - before:.1f} s of CPU")
    return result


def test_a_million_objects_convert():
    log = scene("million")
    print(f"# the dump has {log.stat().st_size} bytes")
    pairs = by_name(timed("page", lambda: page_data(log)))["struct pair"]
    assert (pairs["count"], pairs["retained"]) == (1000000, 48000000)
    with timed("snapshot", lambda: converted("snapshot", log)).open() as snapshot:
        assert '"node_count":10000' in snapshot.read(1000)
