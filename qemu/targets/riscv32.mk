# QEMU's RISC-V `virt` machine, in machine mode with no firmware. FLOAT=yes selects hard float.
XLEN := 32
LOAD_ADDRESS := 0x80000000
TIMER := clint.c
include qemu/targets/riscv.inc

CPU_FLAGS := $(if $(FLOAT),-march=rv32imafc -mabi=ilp32f,-march=rv32imac -mabi=ilp32) -mcmodel=medany
QEMU := qemu-system-riscv32 -M virt -m 64M -bios none
