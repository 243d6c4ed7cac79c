#!/bin/sh
# Each way for a run to go wrong must exit non-zero, and say why. After --all or --few,
# the arguments boot the tests' image, and lack only the command line.
. tests/tap.sh

extent=$1
shift
fails "a fault prints registers and fails the run" "^# 0x[0-9a-f]+ [a-z]" "$@" "misbehave fault"
case $output in *"Bail out! CPU fault"*"QEMU exited with"*) ;; *) false ;; esac
report $? "a fault is named, and changes QEMU's exit code"

# The rest is the same code on every machine, so one that is slow to boot is spared it.
if [ "$extent" = --all ]; then
    fails "a failed check fails the run" "^run failed: not ok 2" "$@" "misbehave check; help"
    fails "a plan that is cut off fails the run" "plan has 2 tests, but 1" "$@" "misbehave stop"
    fails "a stack overflow fails the run" "overflowed its stack" "$@" "misbehave overflow"
    fails "an unknown command fails the run" "no command 'nonsense'" "$@" nonsense
    fails "a bad heap size fails the run" "heap=1X is neither" "$@" "heap=1X"
    fails "a heap that is too small fails the run" "LULL_BANK_TOO_SMALL" "$@" "heap=16"
    runner=$1
    shift
    fails "a hang fails the run" "timed out" "$runner" --timeout 1 "$@" "misbehave hang"
fi
finish
