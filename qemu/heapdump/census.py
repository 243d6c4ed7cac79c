"""The objects by type, and what each keeps alive."""

from dataclasses import dataclass, field

from .dominators import dominators
from .heap import Heap
from .paths import UNREACHED, Paths


@dataclass
class Tally:
    """Of one type. Sizes are in bytes, and only `garbage` counts what no root reaches."""

    name: str
    count: int = 0
    size: int = 0
    garbage: int = 0
    retained: int = 0  # what its objects retain, counting each byte once
    outermost: list[int] = field(default_factory=list)  # its objects that no other retains


def tally(paths: Paths) -> dict[str, Tally]:
    heap = paths.heap
    tallies = {name: Tally(name) for name in sorted(set(heap.name[heap.objects.start:]))}
    for node in heap.objects:
        entry = tallies[heap.name[node]]
        if paths.depth[node] == UNREACHED:
            entry.garbage += heap.size[node]
        else:
            entry.count += 1
            entry.size += heap.size[node]
    return tallies


class Census:
    def __init__(self, heap: Heap) -> None:
        self.heap = heap
        self.paths = Paths(heap)
        self.by_name = tally(self.paths)
        tree = dominators(heap)
        self.retained = heap.size.copy()  # by node: the bytes that would go if it went
        for node, above in zip(tree.nodes[:0:-1], tree.dominator[:0:-1]):
            self.retained[tree.nodes[above]] += self.retained[node]
        self.add_retained(tree.nodes, tree.dominator)
        self.types = sorted(self.by_name.values(), key=lambda entry: -entry.retained)

    def add_retained(self, nodes: list[int], dominator: list[int]) -> None:
        bit_of = {name: 1 << index for index, name in enumerate(self.by_name)}
        types_above = [0] * len(nodes)  # a set of bits, with the node's own
        names, first_object = self.heap.name, self.heap.objects.start
        for index, node in enumerate(nodes):
            above = types_above[dominator[index]]
            if node >= first_object and not above & bit_of[names[node]]:
                above |= bit_of[names[node]]
                entry = self.by_name[names[node]]
                entry.retained += self.retained[node]
                entry.outermost.append(node)
            types_above[index] = above

    def largest(self, name: str, count: int) -> list[int]:
        """Of equals, those nearest to a root."""
        nodes = sorted(self.by_name[name].outermost, key=self.paths.depth.__getitem__)
        return sorted(nodes, key=self.retained.__getitem__, reverse=True)[:count]


def growth(now: dict[str, Tally], earlier: Heap) -> dict[str, tuple[int, int]]:
    """The change in reachable objects and bytes, for each type in either dump."""
    before, none = tally(Paths(earlier)), Tally("")
    return {name: (now.get(name, none).count - before.get(name, none).count,
                   now.get(name, none).size - before.get(name, none).size)
            for name in now | before}
