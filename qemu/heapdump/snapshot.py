"""Writes V8's .heapsnapshot format, which the Memory panel of Chrome's DevTools loads."""

import json
from collections import defaultdict
from itertools import count

from .heap import GUESS, WEAK, Heap
from .paths import UNREACHED, Paths

NODE_FIELDS = ["type", "name", "id", "self_size", "edge_count"]
NODE_TYPES = ["hidden", "array", "string", "object", "code", "closure", "regexp", "number",
              "native", "synthetic", "concatenated string", "sliced string", "symbol", "bigint"]
EDGE_TYPES = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"]
OBJECT, SYNTHETIC = NODE_TYPES.index("object"), NODE_TYPES.index("synthetic")
ELEMENT, PROPERTY, WEAK_EDGE = map(EDGE_TYPES.index, ("element", "property", "weak"))
META = {
    "node_fields": NODE_FIELDS,
    "node_types": [NODE_TYPES, "string", "number", "number", "number"],
    "edge_fields": ["type", "name_or_index", "to_node"],
    "edge_types": [EDGE_TYPES, "string_or_number", "node"],
    "location_fields": ["object_index", "script_id", "line", "column"],
}


class Snapshot:
    """Garbage hangs from a last node of its own and has no edges, so that it counts in the totals
    and retains nothing. DevTools measures distances only from roots that are not synthetic."""

    def __init__(self, heap: Heap) -> None:
        self.heap = heap
        self.strings: dict[str, int] = defaultdict(count().__next__)
        self.nodes: list[int] = []
        self.edges: list[int] = []

    def add_node(self, kind: int, name: str, identity: int, size: int, first_edge: int) -> None:
        self.nodes += kind, self.strings[name], identity, size, (len(self.edges) - first_edge) // 3

    def add_group(self, kind: int, name: str, identity: int, members: list[int]) -> None:
        first_edge = len(self.edges)
        for index, node in enumerate(members):
            self.edges += ELEMENT, index, node * len(NODE_FIELDS)
        self.add_node(kind, name, identity, 0, first_edge)

    def add_links(self, node: int) -> None:
        heap = self.heap
        for link in heap.links(node):
            strength, label = heap.strength[link], heap.label(link).removeprefix(".") or "holds"
            if heap.target[link]:
                self.edges += (WEAK_EDGE if strength == WEAK else PROPERTY,
                               self.strings[f"{label} (a guess)" if strength == GUESS else label],
                               heap.target[link] * len(NODE_FIELDS))

    def build(self, identities: list[int]) -> None:
        """What is no object takes an even id, which no object has."""
        heap, depth = self.heap, Paths(self.heap).depth
        first_object, last = heap.objects.start, heap.objects.stop
        identity = [2 * node + 4 for node in range(first_object)] + identities
        self.add_group(SYNTHETIC, "", identity[0], [*range(1, first_object), last])
        for node in range(1, last):
            first_edge, name = len(self.edges), heap.name[node]
            if depth[node] != UNREACHED:
                self.add_links(node)
            if node < first_object:
                name = f"({name} {heap.address[node]:#x})" if heap.address[node] else f"({name})"
            self.add_node(OBJECT, name, identity[node], heap.size[node], first_edge)
        self.add_group(SYNTHETIC, "(garbage)", 2,
                       [node for node in heap.objects if depth[node] == UNREACHED])


def render(heap: Heap, identities: list[int]) -> str:
    """The loader reads the members in this order."""
    snapshot = Snapshot(heap)
    snapshot.build(identities)
    return json.dumps({
        "snapshot": {"meta": META, "node_count": len(snapshot.nodes) // len(NODE_FIELDS),
                     "edge_count": len(snapshot.edges) // 3, "trace_function_count": 0},
        "nodes": snapshot.nodes,
        "edges": snapshot.edges,
        "locations": [],
        "strings": list(snapshot.strings),
    }, separators=(",", ":"))
