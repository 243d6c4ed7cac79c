#!/bin/sh
# What lull.ld makes of the usual layouts, with GNU ld and with lld.
. tests/tap.sh

scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM

{
    for section in .data .custom; do
        printf '.section %s, "aw"\n%s: .space 16\n' $section "in$section"
    done
    for section in .bss .noinit .named; do
        printf '.section %s, "aw", %%nobits\n%s: .space 16\n' $section "in$section"
    done
    printf '.text\n.globl _start\n_start:\n'
    for bound in data_start data_end bss_start bss_end stack_low stack_high; do
        printf '.weak %s\n.hidden %s\n.word %s\n' lull_port_$bound lull_port_$bound lull_port_$bound
    done
} >"$scratch/parts.s"
arm-none-eabi-as -march=armv7-a "$scratch/parts.s" -o "$scratch/parts.o" || exit

# roots SECTIONS [LINE]: prints which sections are roots, and whether the symbol `hole` is.
roots() {
    printf 'SECTIONS { .text 0 : { *(.text) } hole = 0; . = 0x20000000; %s }\n%s\nINCLUDE lull.ld\n' \
        "$1" "$2" >"$scratch/script.ld"
    "$linker" "$scratch/parts.o" -Llinker -T "$scratch/script.ld" -o "$scratch/image" || return
    arm-none-eabi-nm -t d "$scratch/image" | awk '
        function is_in(name, range) {
            return at[name] >= at["lull_port_" range "_start"] && at[name] < at["lull_port_" range "_end"]
        }
        { sub(/^in\./, ".", $3); at[$3] = $1 + 0 }
        END {
            count = split(".data .custom .bss .noinit .named hole", names)
            for (i = 1; i <= count; i++)
                if (is_in(names[i], "data") || is_in(names[i], "bss")) printf "%s ", names[i]
            print ""
        }'
}

data='.data : { *(.data) }'
bss='.bss : { *(.bss) }'
named='.named (NOLOAD) : { *(.named) }'
stack='.stack (NOLOAD) : { . += 1K; }'
guard='last = .; . = ALIGN(4K); hole = .; . += 4K;'
all='^\.data \.custom \.bss \.noinit \.named $'

for linker in arm-none-eabi-ld ld.lld; do
    passes "$linker: up to the stack" "$all" roots "$data $bss $named $stack"
    passes "$linker: after the stack" "$all" roots "$data $bss $stack $named"
    ! output=$(arm-none-eabi-nm "$scratch/image" | grep ' A lull_port_')
    report $? "$linker: the bounds move with the image"
    passes "$linker: the stack first" "$all" roots "$stack $data $bss $named"
    passes "$linker: between the stack and .data" "$all" roots "$stack $named $data $bss"
    passes "$linker: .bss first" "$all" roots "$bss $named $data $stack"
    passes "$linker: not between two RAMs" '\.data.*\.bss.*named $' \
        roots "$data hole = . + 64K; . = 0x21000000; $bss $named $stack"
    passes "$linker: not up to a far stack" '\.data.*\.bss.* \.named $' \
        roots "$data $named $bss hole = . + 64K; . = 0x21000000; $stack"
    passes "$linker: other names, with the script's own symbols" "$all" \
        roots ".ram : { *(.data .custom) } $bss $named top = .; . += 1K;" \
        'lull_port_data_start = ADDR(.ram); lull_port_data_end = ADDR(.bss);
        lull_port_stack_low = top; lull_port_stack_high = top + 1K;'
    fails "$linker: what may be a guard page is refused" 'between \.bss and \.stack' \
        roots "$data $bss $named $guard $stack"
    passes "$linker: and left out when the script says" '\.bss.*\.named $' \
        roots "$data $bss $named $guard $stack" 'lull_port_bss_end = last;'
    passes "$linker: also by ADDR" '\.bss $' \
        roots "$data $bss $named $stack" 'lull_port_bss_end = ADDR(.bss) + 16;'
done
finish
