# In Lull's checkout: make install install-plugin TARGET=cortex-m3 PREFIX=p
# Here:               PKG_CONFIG_PATH=p/lib/pkgconfig make run
#
# For a Linux process, give both TARGET=host.

TARGET ?= cortex-m3
DUKTAPE ?= /usr/share/duktape

ifeq ($(TARGET),host)
OPT ?= -O2
LAYER := lull-gc
COMPILE := clang
LINK := cc
RUN :=
else
# clang compiles, and GCC links with the picolibc that comes with it.
OPT ?= -Oz
LAYER := lull-malloc
CPU := -mcpu=cortex-m3 -mthumb
COMPILE := clang --target=arm-none-eabi $(CPU) -fshort-enums \
	-isystem /usr/lib/picolibc/arm-none-eabi/include
LINK := arm-none-eabi-gcc $(CPU) --specs=picolibc.specs --oslib=semihost --crt0=hosted \
	-z noexecstack -T board.ld -l:lull-picolibc.ld
RUN := timeout --foreground 200 qemu-system-arm -M mps2-an385 -accel tcg -nic none -display none \
	-semihosting-config enable=on,target=native -kernel
endif

CFLAGS = $(OPT) -I$(DUKTAPE) $$(pkg-config --cflags $(LAYER) lull-plugin)
VPATH := $(DUKTAPE)
.DELETE_ON_ERROR:

# The check fails if any file was compiled without the plugin.
$(TARGET).elf: $(TARGET)-main.o $(TARGET)-duktape.o
	$(LINK) $^ $$(pkg-config --libs $(LAYER)) -lm -Wl,-Map=$(TARGET).map -o $@
	$$(pkg-config --variable=check_image lull-plugin) $@ $(TARGET).map

$(TARGET)-%.o: %.c
	$(COMPILE) $(CFLAGS) -c $< -o $@

.PHONY: run
run: $(TARGET).elf
	$(RUN) ./$<
