#!/usr/bin/env python3
"""Writes a C file of loops over heap arrays, all of them correct C: corpus.py SEED COUNT.

Each function gets n = 37 and k = 1000, takes its arrays from fresh(), and keeps them in local
variables only. No expression of the source points outside an array."""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass

SCALARS = ["char", "short", "int", "int", "long", "long long", "float"]
STRUCTS = ["struct pair", "struct triple", "struct record", "struct large"]
INDICES = ["int", "int", "long", "size_t", "unsigned"]
OFFSETS = ["1", "2", "3", "16", "100", "1000", "k"]


@dataclass
class Loop:
    name: str
    shape: str
    text: str


class Writer:
    """The choices of one function, and the pieces that its shape is made of."""

    def __init__(self, choice: random.Random) -> None:
        self.pick = choice.choice
        self.index = self.pick(INDICES)
        self.offset = self.pick(OFFSETS)
        self.calls = self.pick(["before", "before", "after", "never", "never"])
        self.types: dict[str, str] = {}
        self.declarations: list[str] = []
        self.head = ""

    def array(self, name: str, length: str = "n", kind: str = "") -> None:
        self.types[name] = kind or self.pick(SCALARS + STRUCTS)
        self.declarations.append(f"{self.types[name]} *{self.pick(['', 'restrict '])}{name}")
        self.head += f"{self.declarations[-1]} = fresh(({length}) * sizeof *{name}); "

    def functions(self, name: str, statements: str) -> str:
        """The loop stands beside the allocations, or in a function that is given the arrays."""
        work = f"long sum = 0; {statements} return sum;"
        if self.pick([True, True, False]):
            return f"OPAQUE long {name}(long n, long k) {{ {self.head}{work} }}"
        return (f"OPAQUE long {name}_body({', '.join(self.declarations)}, long n, long k) "
                f"{{ {work} }} OPAQUE long {name}(long n, long k) "
                f"{{ {self.head}return {name}_body({', '.join(self.types)}, n, k); }}")

    def value(self, name: str, element: str) -> str:
        return f"({element}).value" if self.types[name] in STRUCTS else element

    def at(self, name: str, index: str) -> str:
        return self.value(name, f"{name}[{index}]")

    def use(self, place: str) -> str:
        return self.pick([f"sum += {place};", f"sum += {place};", f"{place} = k;",
                          f"{place} += 3;", f"if ({place} > 7) break;"])

    def body(self, statements: str) -> str:
        return {"before": f"{{ call(); {statements} }}", "after": f"{{ {statements} call(); }}",
                "never": f"{{ {statements} }}"}[self.calls]

    def count(self, statements: str, start: str = "0", end: str = "n", step: str = "i++") -> str:
        return f"for ({self.index} i = {start}; i < {end}; {step}) {self.body(statements)}"


def forwards(w: Writer) -> str:
    w.array("a")
    return w.count(w.use(w.at("a", "i")), end=w.pick(["n", "n", "37"]))


def unbounded(w: Writer) -> str:
    w.array("a")
    return f"for ({w.index} i = 0; more(n); i++) {{ {w.use(w.at('a', 'i'))} }}"


def offset(w: Writer) -> str:
    w.array("a")
    return w.count(w.use(w.at("a", f"i - {w.offset}")), w.offset, f"n + {w.offset}")


def negative(w: Writer) -> str:
    w.array("a")
    w.index = w.pick(["int", "long"])
    return w.count(w.use(w.at("a", f"i + {w.offset}")), f"-{w.offset}", f"n - {w.offset}")


def backwards(w: Writer) -> str:
    w.array("a")
    head, index = w.pick([("i = n; i-- > 0;", "i"), ("i = n; i > 0; i--", "i - 1"),
                          ("i = 0; i < n; i++", "n - 1 - i"), ("i = 1; i <= n; i++", "n - i")])
    return f"for ({w.index} {head}) {w.body(w.use(w.at('a', index)))}"


def strided(w: Writer) -> str:
    stride = w.pick(["2", "3", "16", "(k / 200)"])
    w.array("a", f"(n - 1) * {stride} + 1")
    if w.pick([True, False]):
        return w.count(w.use(w.at("a", f"i * {stride}")))
    return w.count(w.use(w.at("a", "i")), end=f"n * {stride}", step=f"i += {stride}")


def two_arrays(w: Writer) -> str:
    w.array("a")
    w.array("b", kind=w.pick(["", w.types["a"]]))
    return w.count(f"{w.at('b', w.pick(['i', 'i', 'n - 1 - i']))} = {w.at('a', 'i')} + 1;")


def many_arrays(w: Writer) -> str:
    names = "abcdefgh"[:w.pick([3, 4, 8])]
    kind = w.pick(SCALARS)
    for name in names:
        w.array(name, kind=kind)
    return w.count(f"a[i] = {' + '.join(f'{name}[i]' for name in names[1:])};")


def stencil(w: Writer) -> str:
    w.array("a", "n + 2")
    w.array("b", kind=w.pick(["", w.types["a"]]))
    terms = " + ".join(w.at("a", index) for index in ("i - 1", "i", "i + 1"))
    return w.count(f"{w.at('b', 'i - 1')} = {terms};", "1", "n + 1")


def nested(w: Writer) -> str:
    w.array("a", "5 * n")
    first, index = w.pick([(0, "j * n + i"), (0, "i * 5 + j"), (1, "(j - 1) * n + i - 1"),
                           (1, "(5 - j) * n + n - i")])
    inner = w.count(w.use(w.at("a", index)), f"{first}", f"n + {first}")
    return f"for ({w.index} j = {first}; j < 5 + {first}; j++) {{ call(); {inner} }}"


def walk(w: Writer) -> str:
    w.array("a")
    head, element = w.pick([("*p = a; p != a + n; p++", "*p"), ("*p = a + n; p-- != a + 1;", "*p"),
                            ("*p = a + n; p != a; p--", "p[-1]"),
                            ("*p = a; n--; p++", "*p")])
    return f"for ({w.types['a']} {head}) {w.body(w.use(w.value('a', element)))}"


def both_ends(w: Writer) -> str:
    w.array("a")
    low, high = w.at("a", "i"), w.at("a", "n - 1 - i")
    return w.count(f"sum = {low}; {low} = {high}; {high} = sum;", end="n / 2")


def table(w: Writer) -> str:
    """The index is data, as in counts[letter - 'a']."""
    w.array("a")
    w.array("b", kind="int")
    base = w.pick(["1", "97", "1000"])
    return w.count(w.use(w.at("a", f"(b[i] ^ (k - {1000 - int(base)})) - {base}")))


def last_elements(w: Writer) -> str:
    w.array("a")
    return f"call(); sum = {w.at('a', 'n - 1')}; call(); {w.at('a', 'n - 2')} = sum;"


def far_index(w: Writer) -> tuple[str, str]:
    """Two neighbours, as the sum of a constant and a variable that alone is no valid index."""
    first, sign = w.pick([("k - 1000", "+"), ("k - 970", "-"), ("1010 - k", "+"),
                          ("n + k - 1010", "-"), ("n - 38 + k / 1000", "+")])
    return first, f"{first} {sign} 1"


def far_once(w: Writer) -> str:
    w.array("a")
    return f"call(); sum = {w.at('a', far_index(w)[0])};"


def far_twice(w: Writer) -> str:
    w.array("a")
    first, second = far_index(w)
    return f"sum = {w.at('a', first)}; call(); {w.at('a', w.pick([first, second]))} = sum + 1;"


SHAPES: list[Callable[[Writer], str]] = [
    unbounded, offset, backwards, two_arrays, strided, nested, forwards, negative, stencil, walk,
    both_ends, many_arrays, table, last_elements, far_once, far_twice]


def rare(name: str) -> Loop:
    """GCC's scheduler moves `a - k` above this call. Chance writes it once in thousands."""
    return Loop(name, "far_once",
                f"OPAQUE long {name}_body(char *a, long k) {{ call(); return a[1010 - k]; }} "
                f"OPAQUE long {name}(long n, long k) {{ return {name}_body(fresh(n), k); }}")


def generate(seed: int, count: int) -> list[Loop]:
    """`count` loops by chance, and the rare one."""
    choice = random.Random(seed)
    loops = []
    for number in range(count):
        shape = SHAPES[number % len(SHAPES)]
        name, writer = f"loop_{number}", Writer(choice)
        loops.append(Loop(name, shape.__name__, writer.functions(name, shape(writer))))
    return [*loops, rare(f"loop_{count}")]


def program(loops: list[Loop]) -> str:
    names = ", ".join(loop.name for loop in loops)
    functions = "\n".join(loop.text for loop in loops)
    return (f'#include "guest.h"\n{functions}\n'
            f"static long (*const loops[])(long, long) = {{{names}}};\n"
            f"void start(void) {{ run_loops(loops, {len(loops)}); }}\n")


if __name__ == "__main__":
    print(program(generate(int(sys.argv[1]), int(sys.argv[2]))), end="")
