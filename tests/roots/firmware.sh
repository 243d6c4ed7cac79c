#!/bin/sh
# firmware.sh LIBRARY PLAN'S-FLAGS MALLOC-LIBRARY QEMU...: the default port's roots on a Cortex-M3.
# The small plan has no MALLOC-LIBRARY.
# shellcheck disable=SC2086 # flags are lists of words
. tests/tap.sh
library=$1 flags=$2 malloc=$3
shift 3
qemu=$*

here=tests/roots
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM
image=$scratch/image

cc="arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -O1 -fno-builtin -Werror -Wall -Wextra $flags"
cc="$cc -Igc/include -Llinker -Ltests/roots -Ltests/dropin -Wl,--gc-sections"
picolibc='--specs=picolibc.specs --oslib=semihost --crt0=semihost'
board="$picolibc -T board.ld linker/lull-picolibc.ld"
newlib="--specs=rdimon.specs -nostartfiles $scratch/start.o $scratch/heap.o -T $scratch/script.ld"

# QEMU's exit code is the program's, which is 0 only after its plan.
run() {
    timeout 60 $qemu -accel tcg -nic none -display none -monitor none -serial none \
        -kernel "$image" "$@" </dev/null
}
link() { $cc "$@" "$library" -o "$image"; }
boot() { link "$@" && run -append none; }
works() {
    name=$1
    shift
    passes "$name" '^1\.\.[1-9]' "$@"
}

# script SED-COMMAND LINE...: own.ld with that change, and then those lines.
script() {
    change=$1
    shift
    { sed "$change" $here/own.ld && printf '%s\n' "$@"; } >"$scratch/script.ld"
}
six_symbols() {
    script "$1" 'lull_port_data_start = ADDR(.data); lull_port_data_end = ADDR(.data) + SIZEOF(.data);' \
        'lull_port_bss_start = ADDR(.bss); lull_port_bss_end = ADDR(.bss) + SIZEOF(.bss);' \
        'lull_port_stack_low = ADDR(.stack); lull_port_stack_high = ADDR(.stack) + SIZEOF(.stack);'
}

$cc -c tests/dropin/newlib_start.c -o "$scratch/start.o"
$cc -c $here/newlib_heap.c -o "$scratch/heap.o"

works "sections, with picolibc's script" boot $board $here/sections.c
script '' 'INCLUDE lull.ld'
works 'sections, with lull.ld' boot $newlib $here/sections.c

works "picolibc's heap" boot $board ${malloc:+-DWITH_REGIONS} $here/libc_heap.c
works "a thread-local block from picolibc's heap" boot $board $here/tls_block.c
six_symbols ''
works "newlib's heap, with the six symbols" boot $newlib $here/libc_heap.c
fails '.noinit is named, with the six symbols' '^# \.noinit: .* no root' boot $newlib $here/missed.c

link $board $here/overflow.c
for case in alloc free collect ${malloc:+bank}; do
    passes "an overflow into the pool panics: $case" '^ok . stack overflow' run -append $case
done
works 'the guard goes with the pool' run -append moved

# The rest is the same for both plans, or has no small form.
[ "$malloc" ] || { finish; exit; }

script '' 'INCLUDE lull.ld'
works "newlib-nano's heap" boot --specs=nano.specs $newlib $here/libc_heap.c

printf '%s\n' 'INCLUDE board.ld' 'SECTIONS { .late (NOLOAD) : { *(.late) } >ram :ram }' \
    'INCLUDE lull-picolibc.ld' >"$scratch/added.ld"
over_lull="-DOVER_LULL -Wl,-u,malloc"
works "a section added to picolibc's script" boot $picolibc -T "$scratch/added.ld" $over_lull \
    $here/sections.c "$malloc"
works 'sections, with the fragment named last' boot $picolibc -T board.ld $over_lull \
    $here/sections.c "$malloc" -l:lull-picolibc.ld

works "a thread-local block from Lull's malloc" boot $board $over_lull $here/tls_block.c "$malloc"
link $board $over_lull $here/overflow.c "$malloc"
works "malloc's blocks keep away from the stack" run -append spared
for case in full malloc free collect; do
    passes "an overflow into malloc's heap panics: $case" '^ok . stack overflow' run -append $case
done

second_ram() {
    script "s/^}/$1 0x21000000 (NOLOAD) : { *($1) } }/" 'INCLUDE lull.ld'
    section=$1
    shift
    boot $newlib -DSECTION="\"$section\"" "$@" $here/missed.c
}
fails 'a second RAM is named' '^# \.ccmram: .* no root' second_ram .ccmram
fails 'and found under any name, at the end' "^# the script's last section: " second_ram .unheard_of
works 'it may hold the pool' second_ram .ccmram -DPOOL_THERE
works 'or be handled by the program' second_ram .ccmram -DHANDLED
six_symbols 's/ \.bss\.\* COMMON)/ COMMON) *.a:*(.bss.[!L]*)/' # but for the library's own variables
fails '.bss.* is named' '^# \.bss\.\*: ' \
    boot $newlib -DSECTION='".bss.slot"' $here/missed.c -Wl,--no-gc-sections
finish
