#!/bin/sh
# pragma.sh GCC [all [hosted]]: the header's pragma gives the code that its three flags would give,
# whatever else is on the command line, and no warning.
# shellcheck disable=SC2086 # flags are lists of words
. tests/tap.sh

gcc="$1 -Werror -Wall -Wextra -Wpedantic -Igc/include"
passes_off='-fno-ivopts -fno-tree-ter -fno-schedule-insns2 -DLULL_NO_PRAGMA'
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT

# code FILE FLAGS...: with -flto, what the link makes of it. Labels are numbered by declaration.
code() {
    case $* in
    *-flto*) $gcc "$@" -c -o "$scratch/unit" && shift &&
        $gcc "$@" "$scratch/unit" -r -flinker-output=nolto-rel -nostdlib -o "$scratch/linked" &&
        "$($gcc -print-prog-name=objdump)" -dr "$scratch/linked" ;;
    *) $gcc "$@" -S -o "$scratch/code" && sed 's/\.L[A-Z]*[0-9]*/.L/g' "$scratch/code" ;;
    esac
}

same() {
    file=tests/loops/$1
    shift
    output=$({ code "$file" "$@" >"$scratch/pragma" &&
        code "$file" "$@" $passes_off >"$scratch/flags" &&
        diff "$scratch/pragma" "$scratch/flags"; } 2>&1)
    report $? "$file $*"
}

# Without a C library, a hosted <stdint.h> is missing.
bare='-ffreestanding -fbuiltin'
same flags.c -O2 $bare
same flags.c -Os -ffreestanding
same flags.c -O2 $bare -fno-strict-aliasing -fwrapv -fno-omit-frame-pointer \
    -fno-tree-loop-distribute-patterns -fno-delete-null-pointer-checks -fno-optimize-sibling-calls

if [ "${2-}" ]; then
    for flags in -O0 -Og -O1 -O3 -Os -Oz -Ofast '-O2 -std=c11' '-O2 -fno-builtin' '-O2 -flto' \
        '-Os -flto -fno-builtin' '-O1 -fomit-frame-pointer -fstrict-aliasing' '-O2 -ftrapv' \
        '-O2 -fno-jump-tables -fstack-protector-all' '-O2 -ffp-contract=off -fPIC' \
        '-O2 -fshort-enums -fexceptions -ffunction-sections' \
        '-O2 -funroll-loops -falign-functions=64'; do
        same flags.c $bare $flags
    done
fi
if [ "${3-}" ]; then
    same hosted.cpp -O2 -D_FORTIFY_SOURCE=2
    same hosted.cpp -Os -D_FORTIFY_SOURCE=2 -fno-exceptions -fno-rtti
fi

output=$(! $gcc -O2 $bare -U__GNUC__ -D__GNUC__=11 -fsyntax-only tests/loops/flags.c 2>&1) &&
    echo "$output" | grep -q 'Before GCC 12'
report $? 'a GCC whose pragma would undo flags is refused'
finish
