# QEMU's Arm `virt` machine with a 32-bit CPU, and the MMU on. The code is in the ARM instruction
# set, and FLOAT=yes selects Thumb with hard float and NEON.
CPU := arm
CROSS := arm-none-eabi-
CLANG_TARGET := arm-none-eabi
# Without unaligned accesses the library, too, can run before the MMU is on.
CPU_FLAGS := -march=armv7-a -mno-unaligned-access \
	$(if $(FLOAT),-mthumb -mfloat-abi=hard -mfpu=neon,-marm -mfloat-abi=soft)
CLANG_FLAGS := -fshort-enums
PACKAGES := gcc-arm-none-eabi:$(CROSS)gcc qemu-system-arm:qemu-system-arm
BRIEF_TESTS := boots
TIDY_ONLY := arch/% boot/virt-armv7/% tests/cpu-state/%

BOARD_SOURCES := $(call sources,arch/arm/kernel boot/devicetree boot/virt boot/virt-arm \
	boot/virt-armv7) boot/common/string.c
# QEMU puts the device tree in the 2 MiB below.
LINK_FLAGS += -Wl,-z,max-page-size=4096,--defsym=load_address=0x40200000 -T linker/virt.ld

QEMU := qemu-system-arm -M virt,gic-version=2 -cpu cortex-a15 -m 64M -semihosting
