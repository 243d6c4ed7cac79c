# QEMU's RISC-V `virt` machine, in supervisor mode under OpenSBI. FLOAT=yes selects hard float.
XLEN := 64
LOAD_ADDRESS := 0x80200000
TIMER := sbi.c
include qemu/targets/riscv.inc

CPU_FLAGS := $(if $(FLOAT),-march=rv64imafdc -mabi=lp64d,-march=rv64imac -mabi=lp64) \
	-mcmodel=medany -DLULL_RISCV_SUPERVISOR
SMP_SOURCES := $(call sources,boot/smp/virt boot/smp/riscv)
PAGING_SOURCES := arch/riscv/paging/sv39.c
QEMU := qemu-system-riscv64 -M virt -m 64M -bios default
