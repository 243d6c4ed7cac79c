#!/bin/sh
# Runs the programs that hold the manual's samples, and checks its links. Usage: manual.sh PROGRAM...
. tests/tap.sh

for program; do
    output=$("$program" 2>&1)
    report $? "the samples in $(basename "$program") run"
done

output=$(tests/docs/links.py README.md CHANGELOG.md docs/*.md examples/*.md 2>&1)
report $? 'every link leads somewhere'

# Those in lull/internal/ serve only macros and inline functions.
output=$(for header in gc/include/*.h* gc/include/lull/*.h*; do
    grep -qF "(../$header)" docs/reference.md || echo "$header"
done)
[ -z "$output" ]
report $? 'the reference names every public header'
finish
