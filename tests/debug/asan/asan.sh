#!/bin/sh
# asan.sh PROGRAM: AddressSanitizer sees each of Lull's objects.
. tests/tap.sh

export ASAN_OPTIONS=detect_stack_use_after_return=1:detect_leaks=0:symbolize=0
passes "a correct program runs, and gets its RAM back" "^no mistake" "$1"
for mistake in overrun typed-overrun freed collected; do
    fails "a read is caught: $mistake" "AddressSanitizer: use-after-poison" "$1" "$mistake"
done
finish
