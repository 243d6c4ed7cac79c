#!/bin/sh
# scripts.sh BUILD BOOT...: commands given at boot. BOOT lacks only the command line.
. tests/tap.sh

build=$1
shift
passes "a script finds the leak" 'struct server 0x[0-9a-f]+ \.closed' "$@" "demo leak; obj why session"
passes "a script that shows statistics has a profile" "causes .* 2 collect" "$@" \
    "gc collect; gc collect; stat gc"
passes "the self-test passes under stress" "^ok 3 selftest" "$@" "gc set stress slice; selftest"
# A lost object ends the run. The demo itself fails, as idle time no longer does most of the work.
output=$("$@" "heap=48K gc set stress slice; demo; heap verify" 2>&1)
printf '%s\n' "$output" | grep -q "^ok 4 heap verify"
report $? "the demo's data survives stress"
output=$("$@" "demo chain; demo chain" | tr -d '\r' | grep finalized | sort | tr '\n' ,)
[ "$output" = "finalized D,finalized D,finalized E,finalized E," ]
report $? "only what was cut from the chain is finalized"
passes "a disk that is never closed gives its channel back" "^ok 2 demo disk" "$@" "demo disk"
fails "an unknown command fails the run" "no command 'obj lost'" "$@" "obj lost; help"
fails "a failed command fails the run" "^run failed: not ok 2 obj why" "$@" "obj why 0x10; help"
fails "a stray argument fails the run" "'now' is not expected" "$@" "gc collect now"

output=$(nm "$build/kernel.elf") && ! output=$(printf '%s\n' "$output" | grep lull_debug_)
report $? "the normal build links nothing of the debug build"

output=$(ld --gc-sections -e lull_init -u lull_alloc -u lull_new -u lull_free -u lull_idle \
    -u lull_collect "$build/liblull.a" -o "$build/unreported.elf" 2>&1 && nm "$build/unreported.elf") &&
    ! output=$(printf '%s\n' "$output" | grep -E 'print|walk|survey|observer|stress|audit')
report $? "a program that asks for no report links none"
finish
