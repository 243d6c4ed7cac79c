#!/bin/sh
# What tests/run.py, and so qemu/ktap.py, make of a job's output.
. tests/tap.sh

jobs=$(mktemp)
trap 'rm -f "$jobs" "$jobs.source"' EXIT

job() {
    printf 'job\t1\t%s\n' "$1" >"$jobs"
    tests/run.py "$jobs"
}

prints() {
    job "printf '$1'"
}

passes "a plan may come first" "^2 passed, 0 failed" prints '1..2\nok 1\nnoise\nok 2\r\n'
passes "a plan may come last" "^1 passed, 0 failed" prints 'ok 1\n1..1\n'
passes "a skip is no pass" "^1 passed, 0 failed" prints '1..2\nok 1\nok 2 # SKIP why\n'
passes "a suite counts as its cases" "^2 passed" prints '1..1\n  1..2\n  ok 1\n  ok 2\nok 1\n'
fails "a failure counts once" "^0 passed, 1 failed" prints '1..1\n  1..1\n  not ok 1\nnot ok 1\n'
fails "a suite cannot hide a failure" " 1 failed" prints '1..1\n  1..1\n  not ok 1\nok 1\n'
fails "silence fails" "no test plan" prints ''
fails "a short plan fails" "has 2 tests, but 1" prints '1..2\nok 1\n'
fails "a short nested plan fails" "has 2 tests, but 1" prints '1..1\n  1..2\n  ok 1\nok 1\n'
fails "a short plan before another fails" "has 2 tests, but 1" prints '1..2\nok 1\n1..1\nok 1\n'
fails "a repeated result fails" "expected result 2" prints '1..2\nok 1\nok 1\n'
fails "bailing out fails" "Bail out" prints '1..1\nok 1\nBail out! late\n'
fails "an exit code fails" "exited with 3" job 'echo 1..1; echo ok 1; exit 3'
fails "a hang fails" "timed out" job 'echo 1..1; echo ok 1; sleep 60'

printf 'job\t1\techo 1..1; echo ok 1\n' >"$jobs.source"
passes "a build may write the list" "^1 passed" tests/run.py --build "ln $jobs.source $jobs" "$jobs"
fails "a build that fails after that fails the run" "the build failed" \
    tests/run.py --build "ln $jobs.source $jobs; exit 1" "$jobs"
fails "the list of an earlier build does not count" "No such file" tests/run.py --build true "$jobs"
finish
