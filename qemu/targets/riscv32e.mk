# The machine of riscv32 with the least of CPUs: 16 registers, no multiply and no atomics.
XLEN := 32
LOAD_ADDRESS := 0x80000000
TIMER := clint.c
include qemu/targets/riscv.inc

CPU_FLAGS := -march=rv32ec -mabi=ilp32e -mcmodel=medany
# Clang knows this ABI from version 18, so clang-tidy is told of the nearest other.
TARGET_CLANG := clang-19
UNFIT_JOBS := strict-kernel forms-14-Oz
TIDY_CPU_FLAGS := -march=rv32ic -mabi=ilp32 -D__riscv_32e
BRIEF_TESTS := boots
TIDY_ONLY := arch/%
QEMU := qemu-system-riscv32 -M virt -m 64M -bios none \
	-cpu rv32,e=true,i=false,m=false,a=false,f=false,d=false,h=false
