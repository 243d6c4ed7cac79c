#!/bin/sh
# derived.sh LEVELS COMPILER LINKER LIBRARY [QEMU...]: runs the programs with derived layouts.
# shellcheck disable=SC2086 # commands are lists of words
. tests/tap.sh
levels=$1 compiler=$2 linker=$3 library=$4
shift 4
qemu=$*
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM

# run FILE FLAG...
run() {
    $compiler -Igc/include -DLULL_NO_PRAGMA -mllvm -disable-lsr -Wall -Wextra -Werror \
        -fno-exceptions -c "$@" -o "$scratch/main.o" &&
        $linker "$scratch/main.o" "$library" -o "$scratch/image" || return
    if [ "$qemu" ]; then
        timeout 60 $qemu -accel tcg -nic none -display none -monitor none -serial none \
            -kernel "$scratch/image" </dev/null
    else
        "$scratch/image"
    fi
}

for level in $levels; do
    passes "in C, at $level" '^1\.\.[1-9]' run tests/checks/derived.c $level -std=c11
    passes "in C++, at $level" '^1\.\.[1-9]' run tests/checks/derived.cpp $level -std=c++17 -fno-rtti
done
finish
