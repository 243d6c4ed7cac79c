# What the RISC-V targets share. Each sets XLEN, LOAD_ADDRESS and TIMER first.
CPU := riscv
CROSS := riscv64-unknown-elf-
CLANG_TARGET := riscv$(XLEN)-unknown-elf
# With this version of the ISA the base includes Zicsr, which spelt out would select a wrong libgcc.
GCC_FLAGS := -misa-spec=2.2
# lld 14 cannot relax.
CLANG_FLAGS := -mno-relax
PACKAGES := gcc-riscv64-unknown-elf:$(CROSS)gcc qemu-system-misc:qemu-system-riscv$(XLEN)

BOARD_SOURCES := $(call sources,arch/riscv/kernel boot/devicetree boot/virt) boot/common/string.c \
	$(addprefix boot/virt-riscv/,entry.S main.c console.c $(TIMER))
LINK_FLAGS += -Wl,--defsym=load_address=$(LOAD_ADDRESS) -T linker/virt.ld
