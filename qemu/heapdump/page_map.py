"""What fills each page of each bank. A large heap gets several pages to a cell."""

from collections import defaultdict
from collections.abc import Iterator

from .heap import FREE, SPACE_NAMES, Bank
from .paths import UNREACHED, Paths

MOST_CELLS = 1024

# What fills memory, other than the types. These come first among the fillers.
OTHERS = [*SPACE_NAMES, "garbage", "Lull's tables"]
GARBAGE, TABLES = len(SPACE_NAMES), len(SPACE_NAMES) + 1


def cell_size(paths: Paths) -> int:
    size = paths.heap.page_size
    while sum(bank.size for bank in paths.heap.banks) > size * MOST_CELLS:
        size *= 2
    return size


def stretches(paths: Paths, bank: Bank, filler: dict[str, int]) -> Iterator[tuple[int, int, int]]:
    heap = paths.heap
    for node in bank.nodes:
        yield (heap.address[node], heap.size[node],
               GARBAGE if paths.depth[node] == UNREACHED else filler[heap.name[node]])
    for space in bank.spaces:
        yield space.start, space.size, space.use


def cells(paths: Paths, bank: Bank, size: int, filler: dict[str, int]) -> list[object]:
    """Each has its address, its named heap, and pairs of a filler and its bytes, free last."""
    first, end = bank.base // size, bank.base + bank.size
    filled: list[dict[int, int]] = [defaultdict(int) for _ in range(first, -(-end // size))]
    for start, length, what in stretches(paths, bank, filler):
        while start % size + length > size:
            part = size - start % size
            filled[start // size - first][what] += part
            start, length = start + part, length - part
        if length:
            filled[start // size - first][what] += length

    result: list[object] = []
    for number, cell in enumerate(filled, first):
        start = max(number * size, bank.base)
        if rest := min((number + 1) * size, end) - start - sum(cell.values()):
            cell[TABLES] = rest
        result.append({"address": hex(start), "place": paths.heap.place(start),
                       "fill": sorted(cell.items(), key=lambda pair: (pair[0] == FREE, pair[0]))})
    return result
