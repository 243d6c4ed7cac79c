#!/bin/sh
# A fault report shows each register as it was. The arguments boot the tests' image, and lack only
# the command line.
. tests/tap.sh

shown() {
    printf '%s\n' "$output" | sed -n "s/^# \(0x[0-9a-f]*\) $1\$/\1/p"
}

registers_are_right() {
    for n in 0 1 2 3 4 5 6 7 8 9 10 11 12; do
        value=$(shown "r$n")
        [ $((${value:-0})) = $((0xa0 + n)) ] || return 1
    done
    [ "$(shown sp)" = "$(shown lr)" ]
}

for where in thread handler; do
    fails "a fault in a $where is named" "CPU fault: (undefined instruction|hard fault)" "$@" "crash $where"
    registers_are_right
    report $? "a fault in a $where shows its registers"
done
fails "a bad stack pointer is named, and not followed" "bad stack pointer 0xcfffff" "$@" "crash stack"
finish
