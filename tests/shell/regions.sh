#!/bin/sh
# regions.sh heap=SIZE BOOT...: the demos of regions, and the reports after them.
. tests/tap.sh

heap=$1
shift
output=$("$@" "$heap demo generations; demo compact; stat gc; heap map" 2>&1)
report $? "the demos pass with $heap"

shows() {
    printf '%s\n' "$output" | grep -Eq -- "$2"
    report $? "$1"
}
shows "a quarter of the heap fits after compaction" "fits after [1-9][0-9]* were moved"
shows "each kind of collection is counted" "[1-9][0-9]* young, [1-9][0-9]* mixed, [1-9][0-9]* compactions"
for role in eden:E survivor:S old:O humongous:H; do
    shows "${role%:*} regions are counted" "^ *${role%:*} +[1-9]"
    shows "${role%:*} regions are on the map" "^ *[0-9a-f]{8,} [^ ]*${role#*:}"
done
finish
