#!/bin/sh
# The arguments boot the debug build's image, and lack only the command line.
. tests/tap.sh

passes "the demo runs without a warning" "^ok 4 mistake none" "$@" "heap=64K selftest; demo; mistake none"
fails "a missing barrier is named" 'missing barrier: struct box 0x.* \[[0-3]\].content points to' \
    "$@" "mistake barrier"
fails "an overrun is found" "written past its end" "$@" "mistake overrun"
fails "a write to freed memory is found" "free memory was written to" "$@" "mistake freed"
finish
