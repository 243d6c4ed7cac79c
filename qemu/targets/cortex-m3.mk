# 20 MiB of RAM in two banks, or 64 KiB with BOARD=lm3s6965.
CPU_FLAGS := -mcpu=cortex-m3 -mthumb -mfloat-abi=soft
BOARD := mps2
mps2.machine := mps2-an385
lm3s6965.machine := lm3s6965evb
MACHINE := $(or $($(BOARD).machine),$(error there is no board '$(BOARD)'; choose mps2 or lm3s6965))
include qemu/targets/cortex-m.inc
