# 16 KiB of RAM in all, with no atomics and no divide.
CPU_FLAGS := -mcpu=cortex-m0 -mthumb -mfloat-abi=soft
BOARD := microbit
MACHINE := microbit
include qemu/targets/cortex-m.inc
