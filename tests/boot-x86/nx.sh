#!/bin/sh
# nx.sh IMAGE: the UEFI image has the NX_COMPAT flag, and no image gets it that breaks its rules.
. tests/tap.sh
copy=$(mktemp)
trap 'rm -f "$copy"' EXIT

passes "the image has the flag" "NX_COMPAT" objdump -p "$1"

objcopy --set-section-flags .text=contents,alloc,load,code "$1" "$copy"
fails "writable code is refused" "\.text is both writable and executable" tools/mark_nx.py "$copy"
objcopy --change-section-address .data+0x200 "$1" "$copy"
fails "a section that starts inside a page is refused" "\.data does not start on a page" \
    tools/mark_nx.py "$copy"
cp README.md "$copy"
fails "another kind of file is refused" "is no 64-bit PE image" tools/mark_nx.py "$copy"
finish
