"""Why an object is alive: the path from a root that has the fewest guesses."""

from dataclasses import dataclass

from .heap import GUESS, WEAK, Heap

UNREACHED = -1
FIRST_STEPS = 6
LAST_STEPS = 4


@dataclass
class Path:
    """Links, from a root on. The middle of a long path is left out."""

    first: list[int]
    skipped: int
    last: list[int]


class Paths:
    def __init__(self, heap: Heap) -> None:
        count = len(heap.address)
        self.heap = heap
        self.depth = [0] + [UNREACHED] * (count - 1)
        self.reached_by = [0] * count
        self.anchor = [0] * count  # the node at which the first steps of its path end
        frontier = [0]
        while frontier:
            guesses = self.spread(frontier)
            frontier = [heap.target[link] for node, link in guesses if self.reach(node, link)]

    def reach(self, node: int, link: int) -> bool:
        target = self.heap.target[link]
        if self.depth[target] != UNREACHED:
            return False
        depth = self.depth[target] = self.depth[node] + 1
        self.reached_by[target] = link
        self.anchor[target] = target if depth <= FIRST_STEPS + 1 else self.anchor[node]
        return True

    def spread(self, queue: list[int]) -> list[tuple[int, int]]:
        """Follows exact links breadth first, and returns the guesses that it passed."""
        first, strength, target = self.heap.first_link, self.heap.strength, self.heap.target
        guesses = []
        for node in queue:
            for link in range(first[node], first[node + 1]):
                if strength[link] == GUESS:
                    guesses.append((node, link))
                elif strength[link] != WEAK and self.reach(node, link):
                    queue.append(target[link])
        return guesses

    def steps_to(self, node: int, count: int) -> list[int]:
        links = []
        for _ in range(count):
            links.append(self.reached_by[node])
            node = self.heap.holder(links[-1])
        return links[::-1]

    def path(self, node: int) -> Path:
        """Empty if nothing reaches the node."""
        length = self.depth[node] - 1
        if length <= FIRST_STEPS + LAST_STEPS + 1:
            return Path(self.steps_to(node, length), 0, [])
        return Path(self.steps_to(self.anchor[node], FIRST_STEPS),
                    length - FIRST_STEPS - LAST_STEPS, self.steps_to(node, LAST_STEPS))
