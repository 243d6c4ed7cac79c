"""What a dump says. Nodes and links are kept as columns, since there may be millions."""

from bisect import bisect_right
from dataclasses import dataclass, field

EXACT, GUESS, WEAK = range(3)
FREE, RAW, HELD, UNREADABLE = range(4)
SPACE_NAMES = ("free", "raw pages", "held by Lull", "unreadable")
PERMANENT = 1
ROLES = {f"({role})": role for role in ("eden", "survivor", "old", "humongous")}


@dataclass
class Space:
    """Memory that is no object."""

    start: int
    size: int
    use: int


@dataclass
class Bank:
    base: int
    size: int
    nodes: range
    spaces: list[Space] = field(default_factory=list)


@dataclass
class Heap:
    """Node 0 stands for all roots, and links to each. The roots follow, and then the objects."""

    where: str
    bits: int
    page_size: int
    cycles: int
    stopped: bool
    banks: list[Bank] = field(default_factory=list)
    owners: dict[int, str] = field(default_factory=dict)  # the named heap, from an address on
    root_ends: list[int] = field(default_factory=lambda: [0])
    opaque: list[str] = field(default_factory=list)  # roots whose links the dump lacks
    permanent: set[int] = field(default_factory=set)
    contents: dict[int, bytes] = field(default_factory=dict)

    # By node. Its links are those from first_link[node] up to first_link[node + 1].
    address: list[int] = field(default_factory=lambda: [0])
    size: list[int] = field(default_factory=lambda: [0])
    name: list[str] = field(default_factory=lambda: ["(roots)"])
    first_link: list[int] = field(default_factory=list)

    # By link. Its place is [element - 1].member[item - 1], or with no member, byte item - 1.
    target: list[int] = field(default_factory=list)
    strength: list[int] = field(default_factory=list)
    member: list[str] = field(default_factory=list)
    element: list[int] = field(default_factory=list)
    item: list[int] = field(default_factory=list)

    @property
    def objects(self) -> range:
        return range(len(self.root_ends), len(self.address))

    def links(self, node: int) -> range:
        return range(self.first_link[node], self.first_link[node + 1])

    def holder(self, link: int) -> int:
        return bisect_right(self.first_link, link) - 1

    def label(self, link: int) -> str:
        element, member, item = self.element[link], self.member[link], self.item[link]
        if not member:
            return f"+{item - 1}" if item else ""
        before = f"[{element - 1}]" if element else ""
        return f"{before}.{member}[{item - 1}]" if item else f"{before}.{member}"

    def bank_around(self, address: int) -> Bank | None:
        return next((bank for bank in self.banks if 0 <= address - bank.base < bank.size), None)

    def object_around(self, address: int) -> int | None:
        bank = self.bank_around(address)
        if not bank:
            return None
        node = bisect_right(self.address, address, bank.nodes.start, bank.nodes.stop) - 1
        inside = node in bank.nodes and address < self.address[node] + self.size[node]
        return node if inside else None

    def owner(self, address: int) -> str:
        """The named heap that has an address in a bank, or "" for the default one."""
        return self.owners[max(start for start in self.owners if start <= address)]

    def place(self, address: int) -> str:
        """The same, or the role of its region, as a phrase."""
        owner = self.owner(address)
        return f"{ROLES[owner]} memory" if owner in ROLES else owner and f"heap {owner}"

    def bytes_by_role(self) -> dict[str, int]:
        """Of objects; empty without regions."""
        if not ROLES.keys() & self.owners.values():
            return {}
        starts, totals = sorted(self.owners), dict.fromkeys(ROLES.values(), 0)
        for node in self.objects:
            owner = self.owners[starts[bisect_right(starts, self.address[node]) - 1]]
            if owner in ROLES:
                totals[ROLES[owner]] += self.size[node]
        return totals

    def space(self, use: int) -> int:
        return sum(space.size for bank in self.banks for space in bank.spaces if space.use == use)

    def totals(self) -> dict[str, int]:
        """In bytes, as struct lull_stats counts them."""
        total, free = sum(bank.size for bank in self.banks), self.space(FREE)
        used = sum(self.size) + self.space(RAW) + self.space(HELD) + self.space(UNREADABLE)
        return {"total": total, "used": used, "free": free, "overhead": total - used - free}
