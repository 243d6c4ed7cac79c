# In Lull's checkout: make dist DIST=<this folder>/lull
# Here:               make run

OPT ?= -Os
CC := arm-none-eabi-gcc
CFLAGS := -mcpu=cortex-m3 -mthumb $(OPT) -Wall -Wextra -ffunction-sections -fdata-sections \
	--specs=picolibc.specs
LDFLAGS := --oslib=semihost --crt0=hosted \
	-Wl,--defsym=__flash=0,--defsym=__flash_size=256K,--defsym=__ram_size=32K

firmware.elf: main.c lull/lull.c lull/lull-picolibc.ld
	$(CC) $(CFLAGS) -Ilull $(LDFLAGS) $^ -o $@

.PHONY: run
run: firmware.elf
	timeout --foreground 100 qemu-system-arm -M mps2-an385 -accel tcg -nic none -display none \
		-semihosting-config enable=on,target=native -kernel $<
