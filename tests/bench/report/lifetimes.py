"""What layouts, the permanent set and ephemerons cost a cycle."""

from programs import Programs
from scaling import compare
from table import Table

# What is compared, the two runs, and the most that the first may cost over the second.
PAIRS = [
    ("A cycle over 100,000 nodes beside a million permanent ones, over the same alone",
     "permanent 1000000", "permanent 0", 1.02),
    ("A tree of 200,000 nodes by a layout table, over the same by a callback",
     "table 200000", "callback 200000", 1),
    ("A chain of 100,000 ephemerons in the worst order, over one of 10,000",
     "ephemerons 100000", "ephemerons 10000", 11),
]


def lifetimes(programs: Programs) -> list[Table]:
    return [compare(programs, "lifetimes", "lifetimes", PAIRS)]
