#!/bin/sh
# A stack's limit stops an overflow, and the report names it. The arguments boot the tests' image,
# and lack only the command line.
. tests/tap.sh

for where in thread handler; do
    fails "an overflow in a $where is named" "stack overflow at the limit" "$@" "overflow $where"
done
finish
