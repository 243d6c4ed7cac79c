# A PC, entered by the PVH protocol. The kernel runs in the top 2 GiB of the address space.
CPU := x86_64
CLANG_TARGET := x86_64-none-elf
CPU_FLAGS := -mno-red-zone -mgeneral-regs-only -fpie
PACKAGES := gcc:gcc qemu-system-x86:qemu-system-x86_64

BOARD_SOURCES := $(call sources,arch/x86_64/kernel boot/pc boot/pvh) boot/common/string.c
SMP_SOURCES := $(call sources,boot/smp/pc)
LINK_FLAGS += -T linker/x86_64.ld

QEMU := qemu-system-x86_64 -m 64M -device isa-debug-exit,iobase=0xf4,iosize=4
QEMU_PASS := 33
