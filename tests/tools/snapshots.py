"""The ids in a snapshot, by the rules that DevTools applies to them. browser.py asks DevTools."""

import functools
import json

from support import SAMPLES, by_name, converted, expect, page_data, saved, tool

from heapdump.heap import Heap
from heapdump.identities import identities

SAMPLE = SAMPLES / "v1-64-bit.log"


@functools.cache
def objects(*arguments):
    """The name of each by its id."""
    data = json.loads(converted("snapshot", *arguments).read_text())
    nodes = [data["nodes"][at:at + 5] for at in range(0, len(data["nodes"]), 5)]
    assert len({node[2] for node in nodes}) == len(nodes)
    return {identity: data["strings"][name] for _, name, identity, size, _ in nodes if size}


def last_id(identities):
    return max((identity for identity in identities if identity % 2), default=0)


def heap_with(*addresses, name="a"):
    count = len(addresses)
    return Heap("test", 64, 256, 0, False, address=[0, *addresses], size=[0] + [16] * count,
                name=[""] + [name] * count)


def test_the_ids_between_two_snapshots_are_those_of_the_new_objects():
    for log in sorted(SAMPLES.glob("*.log")):
        first, second = objects("--dump", 1, log), objects(log)
        between = range(last_id(first) + 1, last_id(second) + 1)
        assert second.keys() - first.keys() == {each for each in second if each in between}
        assert [second[each] for each in second if each in between].count(
            "struct session") == by_name(page_data(log))["struct session"]["moreCount"]


def test_dumps_that_are_converted_apart_can_be_compared():
    text = SAMPLE.read_text()
    first, second = objects("--dump", 1, SAMPLE), objects(saved(text[text.rindex("@lull dump"):]))
    assert {each for each in first if first[each] == "struct session"} < {
        each for each in second if second[each] == "struct session"}


def test_an_id_is_never_given_twice():
    top, alike = 0xfffffff0, 0x1fffffff0
    series = [heap_with(16, top, alike), heap_with(16), heap_with(16, top), heap_with(16, name="b")]
    first, second, third, fourth = (identities(series[:count + 1]) for count in range(4))
    assert len(set(first)) == 3 and first[0] == second[0] == third[0]
    assert max(first) < third[1] < fourth[0]
    assert max(identities([heap_with(top), heap_with(*range(16, 1600, 16))])) < 1 << 32


def test_why_takes_an_id():
    newest = max(each for each, name in objects(SAMPLE).items() if name == "struct session")
    answer = tool("why", f"@{newest}", SAMPLE)
    assert answer == tool("why", expect(r"(\w+) is struct session", answer)[1], SAMPLE)
    expect(f"no object has the id @{newest}",
           tool("why", "--dump", 1, f"@{newest}", SAMPLE, succeeds=False))
