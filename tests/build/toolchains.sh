#!/bin/sh
# toolchains.sh FOLDER LEVELS ROW...: the single file under compilers and flags that no target has, at
# each of LEVELS. A row whose name ends in _side builds only the CPU's side, which is quick.
# shellcheck disable=SC2086 # flags are lists of words
. tests/tap.sh
. tests/build/symbols.sh

folder=$1 levels=$2
shift 2
programs=tests/build/toolchains
MAKEFLAGS='' make -s dist DIST="$folder" || exit
strict="-Werror -Wall -Wextra -I$folder -DLULL_NO_PRAGMA -ffunction-sections -fdata-sections"
semihosted='--specs=picolibc.specs --oslib=semihost --crt0=semihost -Wl,--gc-sections'
on_mps2="-mcpu=cortex-m3 -mthumb $semihosted -Llinker -Tlinker/mps2.ld"
semihosting='-semihosting-config enable=on,target=native'

check() {
    name=$1
    shift
    output=$("$@" 2>&1)
    report $? "$name"
}

needs_only_its_port() {
    "$@" $strict -ffreestanding -c "$folder/lull.c" -o "$folder/lull.o" &&
        ! foreign_symbols nm "$folder/lull.o" | grep .
}

whole() {
    for level in $levels; do
        check "$* -O$level needs only its port" needs_only_its_port "$@" "-O$level"
    done
}

side() {
    check "$* builds the CPU's side" "$@" $strict -ffreestanding -c arch/any/side.c -o "$folder/side.o"
}

# What an -march without _zicsr means has changed with the compilers. Some of these cannot multiply.
each_riscv() {
    $1 riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32
    $1 riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32
    $1 riscv64-unknown-elf-gcc -march=rv32ec -mabi=ilp32e
    $1 riscv64-unknown-elf-gcc -march=rv64ic -mabi=lp64 -DLULL_RISCV_SUPERVISOR
    $1 clang --target=riscv32-unknown-elf -march=rv32imc
}

riscv_side() {
    each_riscv side
}

riscv() {
    each_riscv whole
    whole clang-19 --target=riscv32-unknown-elf -march=rv32i
    whole riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -DLULL_SMP
}

instructions_in_a_process() {
    for file in arch/riscv/lib/enter.c arch/riscv/lib/probe.c arch/riscv/lib/spill.c; do
        clang --target=riscv64-linux-gnu -nostdlibinc $strict -S $file -o - || return
    done
}

linux_side() {
    output=$(instructions_in_a_process 2>&1) && echo "$output" | grep -q 'fsd.*fs11' &&
        ! echo "$output" | grep -q '^[[:space:]]*csr'
    report $? 'in a process, RISC-V saves the floating-point registers and reads no CSR'
}

# runs_on_linux PREFIX EMULATOR SOURCES AND FLAGS...
runs_on_linux() {
    prefix=$1 emulator=$2
    shift 2
    "$prefix-gcc" $strict "$@" -o "$folder/program" &&
        timeout 600 "$emulator" -L "/usr/$prefix" "$folder/program"
}

on_linux() {
    # shellcheck disable=SC2016 # the fences of Markdown
    sed -n '/^```c$/,/^```$/{/^```/!p}' README.md >"$folder/example.c"
    for level in $levels; do
        "$1-gcc" $strict "-O$level" -c "$folder/lull.c" -o "$folder/lull.o"
        check "the README's program on $1, -O$level" runs_on_linux "$@" "$folder/example.c" "$folder/lull.o"
        check "the self-test on $1, -O$level" runs_on_linux "$@" boot/host/main.c "$folder/lull.o"
    done
}

linux() {
    on_linux riscv64-linux-gnu qemu-riscv64
    on_linux arm-linux-gnueabihf qemu-arm
    check 'make builds the host library there' env MAKEFLAGS= make -s lib TARGET=host \
        HOST_CPU=riscv64 CROSS=riscv64-linux-gnu- OPT=-O0 BUILD="$folder/host"
}

lacks_atomics() {
    fails "$* refuses LULL_SMP" 'LULL_SMP needs atomic instructions' \
        "$@" $strict -ffreestanding -DLULL_SMP -fsyntax-only gc/sync/smp.c
}

atomics() {
    whole aarch64-linux-gnu-gcc -fno-pie -DLULL_SMP
    lacks_atomics arm-none-eabi-gcc -mcpu=cortex-m0plus
    lacks_atomics clang --target=arm-none-eabi -mcpu=cortex-m0plus
    lacks_atomics riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32
    lacks_atomics gcc -m32 -march=i386
}

more_atomics() {
    whole clang --target=aarch64-linux-gnu -fno-pie -moutline-atomics -DLULL_SMP
    whole arm-none-eabi-gcc -mcpu=cortex-a9 -DLULL_SMP
    whole arm-none-eabi-gcc -mcpu=cortex-m33 -DLULL_SMP
    whole arm-none-eabi-gcc -mcpu=cortex-m23 -DLULL_SMP
}

arm_side() {
    side arm-none-eabi-gcc -mcpu=cortex-r5 -mfloat-abi=hard
    side arm-none-eabi-gcc -mcpu=cortex-r4 -mthumb
    side clang --target=arm-none-eabi -mcpu=cortex-a7 -mthumb -mfloat-abi=soft
    side clang --target=arm-none-eabi -mcpu=cortex-r52 -mfloat-abi=hard
}

# QEMU has these CPUs on no 32-bit board, so they get RAM and nothing else.
runs_on_bare_cpu() {
    cpu=$1
    shift
    arm-none-eabi-gcc $strict $semihosted "$@" -Wl,--defsym=__flash=0,--defsym=__flash_size=1M \
        -Wl,--defsym=__ram=1M,--defsym=__ram_size=1M -T $programs/stack.ld \
        $programs/selftest.c tests/garbage/cases.c "$folder/lull.c" -o "$folder/program" &&
        qemu/boot.py -- qemu-system-arm -M none -cpu "$cpu" -m 2M $semihosting \
            -device loader,file="$folder/program",cpu-num=0
}

cortex_r() {
    for level in $levels; do
        check "Cortex-R5, -O$level" runs_on_bare_cpu cortex-r5 -march=armv7-r -marm "-O$level"
        check "Cortex-R5F, -O$level" runs_on_bare_cpu cortex-r5f -march=armv7-r+fp -mthumb \
            -mfloat-abi=hard "-O$level"
    done
}

runs_as_pe() {
    for file in "$folder/lull.c" $programs/efi.c tests/garbage/cases.c; do
        "$@" --target=x86_64-unknown-windows -ffreestanding -mno-red-zone $strict -c "$file" \
            -o "$folder/$(basename "$file" .c).obj" || return
    done
    lld-link -subsystem:efi_application -entry:efi_main -out:"$folder/program.efi" \
        "$folder/efi.obj" "$folder/cases.obj" "$folder/lull.obj" &&
        qemu/boot.py --pass-code 33 -- qemu-system-x86_64 -m 128M -bios /usr/share/ovmf/OVMF.fd \
            -device isa-debug-exit,iobase=0xf4,iosize=4 -kernel "$folder/program.efi"
}

windows() {
    for level in $levels; do
        check "clang's Windows target under UEFI, -O$level" runs_as_pe clang "-O$level"
    done
    fails 'a Windows process is refused' 'no port for Windows' \
        clang --target=x86_64-unknown-windows -fsyntax-only arch/any/inline.h
}

# An older GDB has no format_address.
debugs() {
    arm-none-eabi-gcc $strict $on_mps2 "$@" -Wl,-u,lull_dump_to_debugger $programs/halted.c \
        "$folder/lull.c" -o "$folder/program" &&
        qemu/debug.py --timeout=60 --gdb-flags="-nx -batch -ex 'py del gdb.format_address' -ex continue \
            -ex 'lull list' -ex 'lull why sessions' -ex 'info symbol \$pc'" "$folder/program" -- \
            qemu-system-arm -M mps2-an385 $semihosting -kernel "$folder/program"
}

debugger() {
    output=$(debugs -g -Os -flto=auto 2>&1)
    for line in ' 3 +0  struct session$' ' at 0x[0-9a-f]+ <sessions>' '^board_power_off '; do
        echo "$output" | grep -Eq "$line"
        report $? "GDB on -Os -flto firmware shows /$line/"
    done
}

for row; do
    $row
done
finish
