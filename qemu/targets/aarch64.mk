# QEMU's Arm `virt` machine, at EL1 with the MMU on. FLOAT=yes lets all code use the SIMD registers.
CPU := aarch64
CROSS := aarch64-linux-gnu-
CLANG_TARGET := aarch64-none-elf
# Strict alignment lets the library, too, run before the MMU is on.
CPU_FLAGS := $(if $(FLOAT),,-mgeneral-regs-only) -mstrict-align -mno-outline-atomics -fno-pie
GCC_FLAGS := -fno-unwind-tables
PACKAGES := gcc-aarch64-linux-gnu:$(CROSS)gcc qemu-system-arm:qemu-system-aarch64

BOARD_SOURCES := $(call sources,arch/aarch64/kernel boot/devicetree boot/virt boot/virt-arm \
	boot/virt-aarch64) boot/common/string.c
SMP_SOURCES := $(call sources,boot/smp/virt boot/smp/aarch64)
# QEMU puts the device tree in the 2 MiB below.
LINK_FLAGS += -Wl,-z,max-page-size=4096,--defsym=load_address=0x40200000 -T linker/virt.ld

QEMU := qemu-system-aarch64 -M virt,gic-version=2 -cpu cortex-a53 -m 64M -semihosting
