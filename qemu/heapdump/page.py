"""Writes one HTML page that needs nothing else. It holds summaries, so it is small for any heap."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from string import Template

from . import page_map, text
from .census import Census, Tally, growth
from .heap import GUESS, WEAK, Heap
from .paths import UNREACHED

EXAMPLES = 5
HOLDERS = 8


def holders(census: Census) -> dict[str, Counter[str]]:
    """For each type, how many links lead to it from each field of each type, or kind of root."""
    heap, first = census.heap, census.heap.first_link
    links = Counter((heap.name[heap.target[link]], heap.name[node], heap.member[link],
                     heap.strength[link])
                    for node in range(1, len(heap.name)) if census.paths.depth[node] != UNREACHED
                    for link in range(first[node], first[node + 1]))
    result: dict[str, Counter[str]] = defaultdict(Counter)
    for (target, holder, member, strength), count in links.items():
        note = {GUESS: " (a guess)", WEAK: " (weak)"}.get(strength, "")
        result[target][f"{holder} .{member}{note}" if member else holder + note] += count
    return result


def examples(census: Census, entry: Tally) -> list[object]:
    return [{"address": hex(census.heap.address[node]), "retained": census.retained[node],
             "lines": text.why(census.paths, node) + text.contents(census.heap, node)}
            for node in (census.largest(entry.name, EXAMPLES) if entry.count else [])]


def facts(heap: Heap, earlier: Heap | None) -> dict[str, object]:
    census = Census(heap)
    grown = growth(census.by_name, earlier) if earlier else {}
    types = census.types + [Tally(name) for name in grown if name not in census.by_name]
    filler = {entry.name: index for index, entry in enumerate(types, len(page_map.OTHERS))}
    cell_size, held_by = page_map.cell_size(census.paths), holders(census)
    return {
        "where": heap.where,
        "since": earlier and earlier.where,
        "summary": text.summary(heap),
        "others": page_map.OTHERS,
        "types": [{"name": entry.name, "count": entry.count, "size": entry.size,
                   "retained": entry.retained, "garbage": entry.garbage,
                   "moreCount": grown.get(entry.name, (0, 0))[0],
                   "moreSize": grown.get(entry.name, (0, 0))[1],
                   "holders": held_by[entry.name].most_common(HOLDERS),
                   "examples": examples(census, entry)} for entry in types],
        "pageSize": heap.page_size,
        "cellSize": cell_size,
        "banks": [{"base": hex(bank.base), "size": bank.size,
                   "cells": page_map.cells(census.paths, bank, cell_size, filler)}
                  for bank in heap.banks],
    }


def render(heap: Heap, earlier: Heap | None) -> str:
    """No "<" is left in the data, so no name can end the element that holds it."""
    html, style, script = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8")
                           for suffix in (".html", ".css", ".js"))
    data = json.dumps(facts(heap, earlier), separators=(",", ":")).replace("<", "\\u003c")
    return Template(html).substitute(style=style, script=script, data=data)
