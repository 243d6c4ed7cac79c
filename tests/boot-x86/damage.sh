#!/bin/sh
# The arguments boot the image with damage.c in it, and lack only the command line.
. tests/tap.sh

fails "a wrong magic number stops the boot" "Bail out!.* magic number" "$@" magic
fails "a missing map stops the boot" "Bail out!.* has no memory map" "$@" absent
fails "a map at a wild address stops the boot" "Bail out!.* map is out of reach" "$@" astray
fails "an empty map stops the boot" "Bail out!.* has 0 entries" "$@" empty
fails "an endless map stops the boot" "Bail out!.* has 4294967295 entries" "$@" endless
fails "a region that wraps stops the boot" "Bail out!.* entry 1 wraps" "$@" wrap
fails "regions that overlap stop the boot" "Bail out!.* entries 0 and 1 overlap" "$@" overlap
fails "a map without RAM stops the boot" "Bail out!.* no free RAM" "$@" reserved
passes "QEMU's module stays out of the heap" "^ok 2 banks" "$@" banks -initrd README.md
passes "so does all that a loader puts above the kernel" "^ok 3 banks" \
    "$@" "heap=all selftest; banks moved"
passes "an undamaged map boots" "^ok 2 help" "$@" help
finish
