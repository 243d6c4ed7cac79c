#!/bin/sh
# Builds the manual's first task in both of the ways that it describes, and runs it.
# Usage: builds.sh SAMPLES RUNNER...
. tests/tap.sh

samples=$PWD/$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
flags='-mcpu=cortex-m3 -mthumb -Os --specs=picolibc.specs'
linking="--oslib=semihost --crt0=hosted -L$PWD/linker -T$PWD/linker/mps2.ld"

# shellcheck disable=SC2086 # both are lists of flags
output=$(MAKEFLAGS='' make -s dist DIST="$work/dist" 2>&1 &&
    arm-none-eabi-gcc $flags $linking -I"$work/dist" -Itests/freertos -Itests/freertos/double \
        -I"$samples" "$work/dist/lull.c" "$work/dist/lull-freertos.c" tests/freertos/board.c \
        tests/freertos/double/kernel.c tests/docs/freertos/first.c -o "$work/firmware" 2>&1 &&
    "$@" -kernel "$work/firmware" 2>&1)
report $? 'from the files of make dist'

output=$(cmake -S tests/freertos/cmake -B "$work/cmake" -DSAMPLES="$samples" \
    -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER=arm-none-eabi-gcc -DCMAKE_C_FLAGS="$flags" \
    -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_EXE_LINKER_FLAGS="$linking" 2>&1 &&
    MAKEFLAGS='' cmake --build "$work/cmake" 2>&1 &&
    "$@" -kernel "$work/cmake/firmware" 2>&1)
report $? 'by CMake'
finish
