"""The 32-bit ids by which DevTools knows objects. It compares two snapshots by them, and takes an
object to be newer than a snapshot if its id is above the highest odd one there."""

from collections.abc import Iterable
from itertools import count

from .heap import Heap


def by_address(heap: Heap) -> list[int]:
    """So that dumps can be compared even if they are converted apart. The top half stays free."""
    odd = [heap.address[node] % (1 << 31) + 1 for node in heap.objects]
    return odd if len(set(odd)) == len(odd) else list(range(1, 2 * len(odd), 2))


def identities(series: Iterable[Heap]) -> list[int]:
    """Of the last heap's objects, in order. One with the address, size and type of an object in the
    heap before keeps its id, and any other gets an id above all so far."""
    heaps = iter(series)
    earlier = next(heaps)
    given = by_address(earlier)
    fresh = count(max(given, default=-1) + 2, 2)
    for heap in heaps:
        known = dict(zip(features(earlier), given))
        earlier, given = heap, [known.get(each) or next(fresh) for each in features(heap)]
    return given


def features(heap: Heap) -> Iterable[tuple[int, int, str]]:
    return ((heap.address[node], heap.size[node], heap.name[node]) for node in heap.objects)
