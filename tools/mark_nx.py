#!/usr/bin/env python3
"""Sets the NX_COMPAT flag of a UEFI image, which objcopy cannot do. Firmware may then map code
read-only and all else not executable, so an image whose sections prevent that is refused."""

import argparse
import struct
import sys
from pathlib import Path

PAGE = 4096
PE32_PLUS = 0x20b
NX_COMPAT = 0x100
WRITE_AND_EXECUTE = 0xa0000000

# Offsets in the optional header.
SECTION_ALIGNMENT, CHECKSUM, DLL_FLAGS = 32, 64, 70
FILE_HEADER = struct.Struct("<4s2xH12xH2x")
SECTION = struct.Struct("<8s4xI20xI")


def number(image: bytearray, at: int, size: int) -> int:
    return int.from_bytes(image[at:at + size], "little")


def check(image: bytearray) -> int:
    """Returns the offset of the optional header."""
    start = number(image, 0x3c, 4)
    optional = start + FILE_HEADER.size
    if image[start:start + 4] != b"PE\0\0" or number(image, optional, 2) != PE32_PLUS:
        raise ValueError("it is no 64-bit PE image")
    if number(image, optional + SECTION_ALIGNMENT, 4) % PAGE:
        raise ValueError("its sections are not aligned to pages")
    _, sections, size = FILE_HEADER.unpack_from(image, start)
    for index in range(sections):
        raw, address, flags = SECTION.unpack_from(image, optional + size + index * SECTION.size)
        name = raw.rstrip(b"\0").decode(errors="replace")
        if address % PAGE:
            raise ValueError(f"{name} does not start on a page")
        if flags & WRITE_AND_EXECUTE == WRITE_AND_EXECUTE:
            raise ValueError(f"{name} is both writable and executable")
    return optional


def checksum(image: bytearray) -> int:
    """The 16-bit words, added with end-around carry, and the length."""
    total = sum(image[0::2]) + (sum(image[1::2]) << 8)
    return (total - 1) % 0xffff + 1 + len(image)


def mark(image: bytearray) -> None:
    optional = check(image)
    flags = number(image, optional + DLL_FLAGS, 2) | NX_COMPAT
    struct.pack_into("<H", image, optional + DLL_FLAGS, flags)
    struct.pack_into("<I", image, optional + CHECKSUM, 0)
    struct.pack_into("<I", image, optional + CHECKSUM, checksum(image))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path)
    path = parser.parse_args().image
    try:
        image = bytearray(path.read_bytes())
        mark(image)
        path.write_bytes(image)
    except (OSError, ValueError, struct.error) as error:
        sys.exit(f"error: {path} cannot have the NX_COMPAT flag: {error}")


if __name__ == "__main__":
    main()
