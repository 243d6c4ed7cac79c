# The compiler may keep a pointer in s0-s31, which the CPU stacks lazily.
CPU_FLAGS := -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16
BOARD := mps2
MACHINE := mps2-an386
include qemu/targets/cortex-m.inc
