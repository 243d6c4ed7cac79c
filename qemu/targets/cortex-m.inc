# Firmware on picolibc. BOARD names a folder in boot/ and, unless SCRIPT does, a script in linker/.
CPU := cortex-m
CROSS := arm-none-eabi-
CLANG_TARGET := arm-none-eabi
SCRIPT := $(or $(SCRIPT),$(BOARD))
FLASH := $(or $(FLASH),0)
CLANG_FLAGS := -fshort-enums
PACKAGES := gcc-arm-none-eabi:arm-none-eabi-gcc picolibc-arm-none-eabi qemu-system-arm:qemu-system-arm

BOARD_SOURCES := $(call sources,arch/cortex-m/kernel boot/cortex-m boot/$(BOARD))
KERNEL_FLAGS := --specs=picolibc.specs
TIDY_FLAGS := -isystem /usr/lib/picolibc/arm-none-eabi/include
# The semihosting variant of the start-up code would keep 1.3 KiB of RAM for argv.
LINK_FLAGS := --specs=picolibc.specs --oslib=semihost --crt0=hosted -T linker/$(SCRIPT).ld
LINK_LIBS :=
# The C library whose malloc `make install` replaces: picolibc or newlib.
MALLOC_FOR := picolibc

QEMU := qemu-system-arm -M $(MACHINE) -semihosting-config enable=on,target=native
