"""Which node keeps which alive, by the semi-NCA algorithm, without recursion.

Inside this file a node goes by its number in depth-first order."""

from dataclasses import dataclass

from .heap import WEAK, Heap


@dataclass
class Dominators:
    nodes: list[int]  # the reachable ones, each after its dominator
    dominator: list[int]  # for each of those, an index into the same list


def search(heap: Heap) -> tuple[list[int], list[int], dict[int, list[int]]]:
    """Returns the nodes in order, the parent of each, and the other holders of those with any."""
    first, target, strength = heap.first_link, heap.target, heap.strength
    number = [-1] * len(heap.address)
    nodes: list[int] = []
    parent: list[int] = []
    others: dict[int, list[int]] = {}
    stack = [(0, 0)]
    while stack:
        node, holder = stack.pop()
        if number[node] >= 0:
            others.setdefault(number[node], []).append(holder)
            continue
        here = number[node] = len(nodes)
        nodes.append(node)
        parent.append(holder)
        for link in range(first[node], first[node + 1]):
            if strength[link] != WEAK:
                stack.append((target[link], here))
    return nodes, parent, others


def semidominators(parent: list[int], others: dict[int, list[int]]) -> list[int]:
    semi, least, ancestor = parent.copy(), parent.copy(), parent.copy()
    for node in sorted(others, reverse=True):
        best = semi[node]
        for holder in others[node]:
            if holder > node:
                holder = least_above(holder, node, ancestor, least)
            if holder < best:
                best = holder
        semi[node] = least[node] = best
    return semi


def least_above(start: int, limit: int, ancestor: list[int], least: list[int]) -> int:
    """The least semidominator on the way up from `start` to `limit`. Compresses that way."""
    way = []
    while ancestor[start] > limit:
        way.append(start)
        start = ancestor[start]
    best, top = least[start], ancestor[start]
    for node in reversed(way):
        if least[node] < best:
            best = least[node]
        least[node], ancestor[node] = best, top
    return best


def dominators(heap: Heap) -> Dominators:
    """A node's dominator is its nearest ancestor in the tree so far that is not after its
    semidominator. Skew-binary jumps find that in logarithmic time, even in a long list."""
    nodes, dominator, others = search(heap)
    semi = semidominators(dominator, others)
    jump, depth = [0] * len(nodes), [0] * len(nodes)
    for node in range(1, len(nodes)):
        above, limit = dominator[node], semi[node]
        while above > limit:
            above = jump[above] if jump[above] > limit else dominator[above]
        dominator[node] = above
        depth[node] = depth[above] + 1
        far = jump[above]
        even = depth[above] - depth[far] == depth[far] - depth[jump[far]]
        jump[node] = jump[far] if even else above
    return Dominators(nodes, dominator)
