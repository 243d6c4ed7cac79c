"""A weak table keeps a value while the table and the key both live. That becomes a link from the
key to the value, which is weak unless the table can be reached."""

from itertools import accumulate
from typing import NamedTuple, TypeVar

from .heap import EXACT, WEAK, Heap
from .paths import UNREACHED, Paths

MEMBER = "(its value in a weak table)"
Value = TypeVar("Value")


class Entry(NamedTuple):
    table: int
    key: int
    value: int


def insert_links(heap: Heap, pairs: list[tuple[int, int]]) -> list[int]:
    """Adds a weak link from each holder to its target, in order of holder, and returns them."""
    cuts = [heap.first_link[holder] for holder, _ in pairs]

    def spliced(column: list[Value], values: list[Value]) -> list[Value]:
        result = column[:cuts[0]]
        for value, start, end in zip(values, cuts, cuts[1:] + [len(column)]):
            result += value, *column[start:end]
        return result

    heap.target = spliced(heap.target, [target for _, target in pairs])
    heap.strength = spliced(heap.strength, [WEAK] * len(pairs))
    heap.member = spliced(heap.member, [MEMBER] * len(pairs))
    heap.element = spliced(heap.element, [0] * len(pairs))
    heap.item = spliced(heap.item, [0] * len(pairs))
    added = [0] * len(heap.first_link)
    for holder, _ in pairs:
        added[holder + 1] += 1
    heap.first_link = [first + more for first, more in zip(heap.first_link, accumulate(added))]
    return [cut + earlier for earlier, cut in enumerate(cuts)]


def add_entries(heap: Heap, entries: list[Entry]) -> None:
    """A value may lead to another table, so each pass can bring more to life."""
    node_at = dict(zip(heap.address[heap.objects.start:], heap.objects))
    known = sorted((node_at[key], node_at[value], node_at[table]) for table, key, value in entries
                   if table in node_at and key in node_at and value in node_at)
    if not known:
        return
    waiting: dict[int, list[int]] = {}
    for link, (_, _, table) in zip(insert_links(heap, [entry[:2] for entry in known]), known):
        waiting.setdefault(table, []).append(link)
    while waiting:
        depth = Paths(heap).depth
        if not (alive := [table for table in waiting if depth[table] != UNREACHED]):
            return
        for table in alive:
            for link in waiting.pop(table):
                heap.strength[link] = EXACT
