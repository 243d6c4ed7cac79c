#!/bin/sh
# malloc.sh TARGET BUILD QEMU...: firmware for a Cortex-M3 with 256 KiB of RAM.
# shellcheck disable=SC2046,SC2086 # flags are lists of words
. tests/dropin/outside.sh
shift 2
qemu=$*

cc='arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -g -O2 -fno-builtin -Werror -Wall -Wextra'
picolibc='--specs=picolibc.specs --oslib=semihost --crt0=semihost -T board.ld'

boot() {
    $cc "$@" -o firmware.elf && "$checkout/qemu/boot.py" -- $qemu -kernel firmware.elf
}

# The function that the last report gives as the origin of a block of 1001 bytes.
blame() {
    "$checkout/qemu/boot.py" -- $qemu -kernel firmware.elf |
        sed -n 's/^leak: 1001 bytes at .*, allocated from //p' | arm-none-eabi-addr2line -fe firmware.elf
}

symbols() {
    $cc "$@" -o firmware.elf && arm-none-eabi-nm firmware.elf
}

succeeds 'make install' install_lull
succeeds 'make dist' lull_make dist DIST="$outside/dist"
lull="$(pkg-config --cflags --libs lull-malloc) -l:lull-picolibc.ld"

suite "the family, by picolibc's own malloc" boot $picolibc family.c
suite 'the family, with no policy named' boot $picolibc family.c $lull
suite 'a leak, with no policy named' boot $picolibc leaky.c $lull
suite 'banks and figures' boot $picolibc banks.c $lull
for policy in LULL_FREE_IGNORED LULL_REPORT_LEAKS; do
    suite "the family, under $policy" boot $picolibc family.c -DPOLICY=$policy policy.c $lull
    suite "a leak, under $policy" boot $picolibc leaky.c -DPOLICY=$policy policy.c $lull
done
passes 'the report leads to the caller' '^planted_leak$' blame

qemu="$qemu -icount shift=0"
suite 'interrupts' boot $picolibc interrupts.c $lull
qemu=$*

suite 'new and delete' boot $picolibc -fno-exceptions new.cpp -DPOLICY=LULL_REPORT_LEAKS policy.c $lull
passes 'the report leads to the code that said new' '^planted_leak$' blame

passes 'a program that calls only strdup gets it' ' lull_malloc_for$' symbols $picolibc indirect.c $lull
symbols $picolibc leaky.c $lull >names && ! grep -E 'lull_(lent|last_pause|hurry|library_)' names
report $? 'one that is built without the plugin links nothing for it'
passes 'one that links only lull keeps its own' ' __malloc_free_list$' \
    symbols $picolibc indirect.c $(pkg-config --libs lull)

newlib="--specs=rdimon.specs -nostartfiles -T newlib.ld newlib_start.c -Idist dist/lull-malloc.c"
suite 'the family on newlib' boot $newlib family.c $(pkg-config --libs lull)
suite 'and on newlib-nano' boot --specs=nano.specs $newlib family.c $(pkg-config --libs lull)
suite 'and with -flto' boot -fbuiltin -flto $newlib late_call.c $(pkg-config --libs lull)

suite 'gc.h on bare metal' boot $picolibc bare_boehm.c $(pkg-config --cflags --libs lull-gc) \
    -l:lull-picolibc.ld
finish
