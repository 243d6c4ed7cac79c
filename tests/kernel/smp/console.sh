#!/bin/sh
# console.sh TARGET BUILD CROSS BOOT...: what a user sees of a kernel on several CPUs. BOOT lacks
# the number of CPUs, the image and the command line.
. tests/tap.sh

target=$1 build=$2 cross=$3
shift 3
runner=$*

# boot CPUS IMAGE COMMANDS
# shellcheck disable=SC2317,SC2086 # called through passes and fails; the runner is several words
boot() {
    $runner -smp "$1" -kernel "$build/$2.elf" -append "$3"
}

output=$("${cross}ld" -r --whole-archive "$build/liblull.a" -o "$build/whole.o" 2>&1 &&
    "${cross}nm" -u "$build/whole.o") &&
    ! printf '%s' "$output" | grep -Eqv ' lull_port_| w (_?sbrk|__malloc_sbrk_.*|\.(startof|sizeof)\..*)$'
report $? "the library leaves only lull_port_* undefined, and weak names for the roots"

passes "the demo's summary counts the CPUs" "# 4 CPUs " boot 4 kernel "heap=256K selftest; demo"
[ "$(printf '%s\n' "$output" | grep -Ec '# +CPU [0-3]( +[0-9]+){4}')" = 4 ] &&
    [ "$(printf '%s\n' "$output" | grep -Ec '# +CPU [0-3] +[1-9]')" -gt 1 ]
report $? "it has a line for each, and several have allocated"
passes "eight CPUs start" "# 8 CPUs " boot 8 kernel "gc collect; cpu list"
passes "the same kernel runs on one" "# 1 CPU " boot 1 kernel "selftest; cpu list"

fails "a panic fails the run" "^Bail out! CPU 2 has the last word" \
    boot 3 tests "heap dump on panic; misbehave chatter"
! printf '%s\n' "$output" | sed -n '/^Bail out!/,$p' | grep -q "nothing to say" &&
    printf '%s\n' "$output" | qemu/heap.py list /dev/stdin >/dev/null
report $? "it stops the other CPUs, and its dump is whole"
! printf '%s\n' "$output" | grep -E "CPU [01]|to say" | grep -Evq "^  # CPU [01] has nothing to say$"
report $? "lines from several CPUs do not mix"
fails "a fault on a later CPU is reported" "^Bail out! CPU fault" \
    boot 2 tests "cpu bind 1; misbehave fault"

# The rest is the same code on every machine.
if [ "$target" = x86_64 ]; then
    fails "a CPU that is not there is refused" "'2' is no CPU" \
        boot 2 kernel "cpu stop 2; cpu stop 0; cpu start 1; cpu stop 1; cpu bind 1"
    for message in "CPU 0 keeps the time" "CPU 1 is running already" "CPU 1 is stopped"; do
        printf '%s\n' "$output" | grep -q "$message"
        report $? "the shell says: $message"
    done

    output=$(boot 2 traced "trace demo disk" | qemu/timeline.py /dev/stdin "$build/trace.json" 2>&1) &&
        grep -q '"CPU 0: interrupts"' "$build/trace.json" &&
        grep -q '"CPU 1: thread idle"' "$build/trace.json"
    report $? "a trace has tracks for each CPU"

    export MAKEFLAGS=
    for count in 0 9 "2 4" ""; do
        fails "CPUS='$count' is refused" "from 1 to 8" make -n run CPUS="$count"
    done
    for other in uefi riscv32 cortex-m3 host; do
        fails "$other refuses two CPUs" "no kernel for several CPUs" make -n run TARGET=$other CPUS=2
    done
fi
finish
