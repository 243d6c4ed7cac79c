# In Lull's checkout: make install TARGET=cortex-m3 PREFIX=p
# Here:               PKG_CONFIG_PATH=p/lib/pkgconfig make run

DUKTAPE ?= /usr/share/duktape
OPT ?= -Os
CC := arm-none-eabi-gcc
CFLAGS := -mcpu=cortex-m3 -mthumb $(OPT) --specs=picolibc.specs -I$(DUKTAPE)
LDFLAGS := --oslib=semihost --crt0=hosted -T board.ld

firmware.elf: main.c duktape.o board.ld
	$(CC) $(CFLAGS) -Wall -Wextra $(LDFLAGS) main.c duktape.o \
		$$(pkg-config --cflags --libs lull-malloc) -l:lull-picolibc.ld -lm -o $@

duktape.o: $(DUKTAPE)/duktape.c
	$(CC) $(CFLAGS) -c $< -o $@

.PHONY: run
run: firmware.elf
	timeout --foreground 200 qemu-system-arm -M mps2-an385 -accel tcg -nic none -display none \
		-semihosting-config enable=on,target=native -kernel $<
