"""From a dump's digits to its heap, for format version 1."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from .capture import DumpError, Found
from .heap import EXACT, PERMANENT, UNREADABLE, WEAK, Bank, Heap, Space
from .weak_tables import Entry, add_entries

ROOT, BANK, HEAP, SPACE, OBJECT, CONTENTS, LINK, ENTRY = range(8)
DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
NUMBER = re.compile(rb"[g-z0-9_-]*[A-Za-f]")
STRETCH = re.compile(rb".{0,65536}[A-Za-f]")
MOST_DIGITS = 13


class Values(dict[bytes, int]):
    """Few numbers are different, so each is worked out once."""

    def __missing__(self, digits: bytes) -> int:
        if len(digits) > MOST_DIGITS:
            raise ValueError("a number is too long")
        value = 0
        for digit in reversed(digits):
            value = value * 32 + DIGITS.index(digit) % 32
        self[digits] = value
        return value


def numbers_in(digits: bytes) -> Iterator[int]:
    values = Values()
    return chain.from_iterable(map(values.__getitem__, NUMBER.findall(stretch[0]))
                               for stretch in STRETCH.finditer(digits))


class Decoder:
    def __init__(self, found: Found) -> None:
        self.numbers = numbers_in(b"".join(found.lines))
        self.take = self.numbers.__next__
        self.names: dict[int, str] = {}
        self.granule, page_size, cycles, stopped = (self.take(), self.take(), self.take(),
                                                    self.take())
        if not self.granule or not page_size:
            raise ValueError("a unit of memory is 0")
        self.heap = Heap(found.where, self.granule * 4, page_size, cycles, bool(stopped))
        self.entries: list[Entry] = []
        self.position = 0  # of the next chunk
        self.holder = 0  # the granule that links count from

    def take_bytes(self) -> bytes:
        count = self.take()
        taken = bytes(islice(self.numbers, count))
        if len(taken) < count:
            raise StopIteration
        return taken

    def take_name(self) -> str:
        code = self.take()
        if code & 1:
            self.names[code >> 1] = self.take_bytes().decode(errors="backslashreplace")
        return self.names[code >> 1]

    def add_node(self, address: int, size: int, name: str) -> None:
        heap = self.heap
        heap.address.append(address)
        heap.size.append(size)
        heap.name.append(name)
        heap.first_link.append(len(heap.target))
        self.holder = address // self.granule

    def root(self) -> None:
        if self.heap.banks:
            raise ValueError("a root follows a bank")
        name = self.take_name()
        self.add_node(self.take(), 0, name)
        self.heap.root_ends.append(self.take())
        if self.take():
            self.heap.opaque.append(name)

    def end_bank(self) -> None:
        if self.heap.banks:
            bank = self.heap.banks[-1]
            bank.nodes = range(bank.nodes.start, len(self.heap.address))
            if self.position > bank.base + bank.size:
                raise ValueError("chunks run past the end of their bank")
        elif self.position:
            raise ValueError("a chunk is in no bank")

    def bank(self) -> None:
        self.end_bank()
        base, size, self.position = self.take(), self.take(), self.take()
        if self.position < base:
            raise ValueError("chunks start before their bank")
        self.heap.banks.append(Bank(base, size, range(len(self.heap.address), 0)))
        self.heap.owners[base] = ""

    def owner(self) -> None:
        self.heap.owners[self.position] = self.take_name()

    def space(self) -> None:
        space = Space(self.position, self.take() * self.granule, min(self.take(), UNREADABLE))
        self.heap.banks[-1].spaces.append(space)
        self.position += space.size

    def object(self) -> None:
        size = self.take() * self.granule
        self.add_node(self.position, size, self.take_name())
        self.position += size
        if self.take() == PERMANENT:
            self.heap.permanent.add(len(self.heap.address) - 1)

    def contents(self) -> None:
        self.heap.contents[len(self.heap.address) - 1] = self.take_bytes()

    def link(self) -> None:
        heap, take = self.heap, self.take
        heap.strength.append(take())
        heap.member.append(self.take_name())
        heap.element.append(take())
        heap.item.append(take())
        step = take()
        heap.target.append((self.holder + (~step >> 1 if step & 1 else step >> 1)) * self.granule)

    def entry(self) -> None:
        self.entries.append(Entry(*[self.take() * self.granule for _ in Entry._fields]))

    def decode(self) -> Heap:
        readers = {ROOT: self.root, BANK: self.bank, HEAP: self.owner, SPACE: self.space,
                   OBJECT: self.object, CONTENTS: self.contents, LINK: self.link, ENTRY: self.entry}
        for record in self.numbers:
            readers[record]()
        self.end_bank()
        if max(self.heap.strength, default=0) > WEAK or any(self.heap.first_link[:1]):
            raise ValueError("a link has an unknown strength, or no holder")
        resolve_links(self.heap)
        link_roots(self.heap)
        if self.entries:
            add_entries(self.heap, self.entries)
        return self.heap


def resolve_links(heap: Heap) -> None:
    """Turns addresses into nodes. A handler may allocate behind the dump's position, so a link can
    lead to no object; it becomes a weak one to node 0."""
    node_at = dict(zip(heap.address[heap.objects.start:], heap.objects))
    heap.target = [node_at.get(address, 0) for address in heap.target]
    if 0 in heap.target:
        heap.strength = [strength if target else WEAK
                         for strength, target in zip(heap.strength, heap.target)]


def link_roots(heap: Heap) -> None:
    count = heap.objects.start - 1
    heap.first_link = [0, *(first + count for first in heap.first_link), len(heap.target) + count]
    heap.target[:0] = range(1, count + 1)
    heap.strength[:0] = [EXACT] * count
    heap.member[:0] = [""] * count
    heap.element[:0] = heap.item[:0] = [0] * count


def decode(found: Found) -> Heap:
    if found.problem:
        raise DumpError(f"the dump at {found.where} {found.problem}")
    try:
        return Decoder(found).decode()
    except StopIteration:
        cause = "it ends inside a record"
    except LookupError:
        cause = "a record or name is unknown, or out of place"
    except (ValueError, OverflowError) as error:
        cause = str(error)
    raise DumpError(f"the dump at {found.where} arrived whole, but is malformed: {cause}")
