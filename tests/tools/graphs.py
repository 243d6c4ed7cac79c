"""The analyses, against slow and obvious ones on random graphs."""

import random

import support  # noqa: F401

from heapdump.census import Census
from heapdump.heap import EXACT, GUESS, WEAK, Heap
from heapdump.paths import UNREACHED, Paths


def heap_of(links):
    """Node 1 is the only root."""
    heap = Heap("test", 32, 256, 0, False, root_ends=[0, 0], first_link=[0])
    for node, own in enumerate([[(1, EXACT)], *links]):
        if node:
            heap.address.append(8 * node)
            heap.size.append(0 if node == 1 else 8 * (1 + node % 5))
            heap.name.append(f"type {node % 3}" if node > 1 else "root")
        for target, strength in own:
            heap.target.append(target)
            heap.strength.append(strength)
        heap.first_link.append(len(heap.target))
    return heap


def random_heaps():
    choice = random.Random(2)
    for _ in range(400):
        count = choice.randrange(1, 40)
        yield heap_of([[(choice.choice([min(node + 1, count + 1), choice.randrange(2, count + 2)]),
                         choice.choice([EXACT, EXACT, EXACT, GUESS, WEAK]))
                        for _ in range(choice.randrange(1, 4))] for node in range(1, count + 2)])


def reached(heap, without=None, strengths=(EXACT, GUESS)):
    seen, stack = set(), [0]
    while stack:
        node = stack.pop()
        if node not in seen and node != without:
            seen.add(node)
            stack += [heap.target[at] for at in heap.links(node) if heap.strength[at] in strengths]
    return seen


def test_retained_size_is_what_would_go_with_the_object():
    for heap in random_heaps():
        census, alive = Census(heap), reached(heap)
        lost = {node: alive - reached(heap, node) for node in alive if node > 1}
        for node, nodes in lost.items():
            assert census.retained[node] == sum(heap.size[each] for each in nodes)
        for entry in census.types:
            nodes = set().union(*(lost[node] for node in lost if heap.name[node] == entry.name))
            assert entry.retained == sum(heap.size[each] for each in nodes)
        assert sum(entry.garbage for entry in census.types) == sum(
            heap.size[node] for node in heap.objects if node not in alive)


def test_a_path_is_real_and_guesses_only_if_it_must():
    for heap in random_heaps():
        paths, alive, surely = Paths(heap), reached(heap), reached(heap, strengths=[EXACT])
        for node in heap.objects:
            assert (paths.depth[node] != UNREACHED) == (node in alive)
            links = paths.steps_to(node, paths.depth[node] - 1)
            if node in alive:
                assert [*map(heap.holder, links), node] == [1, *(heap.target[at] for at in links)]
                assert max(heap.strength[at] for at in links) == (
                    EXACT if node in surely else GUESS)


def test_a_long_path_keeps_both_ends():
    heap = heap_of([[(node + 1, EXACT)] for node in range(1, 100)] + [[]])
    path = Paths(heap).path(100)
    assert [*map(heap.holder, path.first + path.last)] == [1, 2, 3, 4, 5, 6, 96, 97, 98, 99]
    assert path.skipped == 89
