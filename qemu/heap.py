#!/usr/bin/env python3
"""Reads Lull's heap dumps from console logs. Dumps are numbered from 1, across all the logs."""

import argparse
import gc
import sys
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from heapdump import page, snapshot, text
from heapdump.capture import MARK, DumpError, Found, find_dumps
from heapdump.census import Census
from heapdump.decode import decode
from heapdump.heap import Heap
from heapdump.identities import identities
from terminal import run_tool


class Identity(NamedTuple):
    number: int


def address(word: str) -> int | Identity:
    return Identity(int(word[1:])) if word.startswith("@") else int(word, 16)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    listing = commands.add_parser("list", help="print the totals, and the types by retained size")
    listing.add_argument("--type", help="print the objects of this type that retain most")
    why = commands.add_parser("why", help="describe an address, and print its path from a root")
    why.add_argument("address", type=address, help="in hexadecimal, or an @id from DevTools")
    html = commands.add_parser("page", help="write one HTML page")
    html.add_argument("--since", type=int, metavar="N",
                      help="show the growth since this dump (default: the first that is whole)")
    devtools = commands.add_parser("snapshot", help="write a .heapsnapshot for Chrome's DevTools")
    for command, output in (html, "heap.html"), (devtools, "heap.heapsnapshot"):
        command.add_argument("-o", "--output", type=Path, default=Path(output), metavar="FILE",
                             help=f"default: {output}")
    for command in listing, why, html, devtools:
        command.add_argument("--dump", type=int, metavar="N", help="default: the last")
        command.add_argument("logs", nargs="+", type=Path, metavar="LOG",
                             help="a file, or - for standard input")
    return parser.parse_args()


def read_logs(logs: list[Path]) -> list[Found]:
    dumps = []
    for log in logs:
        capture = sys.stdin.buffer.read() if log == Path("-") else log.read_bytes()
        if not (found := find_dumps(str(log), capture)):
            raise DumpError(f"{log} holds no dump: no line has '{MARK.decode()}dump'")
        dumps += found
    return dumps


def whole(dumps: list[Found]) -> list[int]:
    return [number for number, found in enumerate(dumps, 1) if not found.problem]


def load(dumps: list[Found], number: int) -> Heap:
    if not 1 <= number <= len(dumps):
        raise DumpError(f"there is no dump {number}; the last is {len(dumps)}")
    found = dumps[number - 1]
    if found.problem and whole(dumps):
        raise DumpError(f"the dump at {found.where} {found.problem}; these are whole, and "
                        f"--dump N chooses one: {', '.join(map(str, whole(dumps)))}")
    return decode(found)


def identities_in(dumps: list[Found], chosen: int, heap: Heap) -> list[int]:
    earlier = (load(dumps, number) for number in whole(dumps) if number < chosen)
    return identities(chain(earlier, [heap]))


def locate(place: int | Identity, dumps: list[Found], chosen: int, heap: Heap) -> int:
    if not isinstance(place, Identity):
        return place
    for node, identity in zip(heap.objects, identities_in(dumps, chosen, heap)):
        if identity == place.number:
            return heap.address[node]
    raise DumpError(f"no object has the id @{place.number} in dump {chosen}")


def convert(options: argparse.Namespace, dumps: list[Found], chosen: int, heap: Heap) -> None:
    if options.output.exists() and any(log.exists() and log.samefile(options.output)
                                       for log in options.logs):
        raise DumpError(f"{options.output} is one of the logs, and would be overwritten")
    if options.command == "snapshot":
        result = snapshot.render(heap, identities_in(dumps, chosen, heap))
    else:
        since = whole(dumps)[0] if options.since is None else options.since
        result = page.render(heap, None if since == chosen else load(dumps, since))
    options.output.write_text(result, encoding="utf-8")


def answer(options: argparse.Namespace) -> list[str]:
    dumps = read_logs(options.logs)
    chosen = len(dumps) if options.dump is None else options.dump
    heap = load(dumps, chosen)
    for found in dumps:
        if found.problem:
            print(f"warning: the dump at {found.where} {found.problem}", file=sys.stderr)
    if options.command == "why":
        return text.explain(Census(heap), locate(options.address, dumps, chosen, heap))
    if options.command == "list":
        census = Census(heap)
        return text.largest(census, options.type) if options.type else text.types(census)
    convert(options, dumps, chosen, heap)
    return [f"wrote {options.output} from dump {chosen} of {len(dumps)}"] + text.summary(heap)


def main() -> None:
    gc.disable()  # Python's collector would walk the long columns again and again
    try:
        lines = answer(parse_options())
    except (DumpError, OSError) as error:
        sys.exit(f"error: {error}")
    print("\n".join(map(text.printable, lines)))


if __name__ == "__main__":
    run_tool(main)
