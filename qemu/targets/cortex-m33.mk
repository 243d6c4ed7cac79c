# ARMv8-M with an FPU and stack limits. It starts secure, and tests/cpu-state/ runs it non-secure too.
CPU_FLAGS := -mcpu=cortex-m33 -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16
BOARD := mps2
SCRIPT := an505
FLASH := 0x10000000
MACHINE := mps2-an505
BRIEF_TESTS := boots
TIDY_ONLY := arch/cortex-m/kernel/% boot/mps2/% tests/kernel/cortex-m33/% %/secure.c %/secure_call.c
include qemu/targets/cortex-m.inc
