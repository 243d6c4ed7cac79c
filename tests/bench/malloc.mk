# Firmware that counts the instructions of malloc and free: Lull's, and each C library's own.
BARE_METAL_TESTS += tests/bench/malloc

ifeq ($(TARGET)-$(BOARD),cortex-m3-mps2)
MALLOC_BENCH := tests/bench/malloc/main.c boot/mps2/machine.c
NEWLIB_START := -nostartfiles -T tests/dropin/newlib.ld tests/dropin/newlib_start.c \
	tests/bench/malloc/sbrk.c
picolibc.malloc := $(LINK_FLAGS)
newlib.malloc := --specs=rdimon.specs $(NEWLIB_START)
newlib-nano.malloc := --specs=nano.specs $(newlib.malloc)
lull.malloc := $(picolibc.malloc) -DWITH_LULL $(BUILD)/liblull-malloc.a $(LIB)
PEER_MALLOCS := $(patsubst %,$(BUILD)/malloc-%.elf,picolibc newlib newlib-nano)

TIDY_SOURCES += $(wildcard tests/bench/malloc/*.c)
$(call tidied,$(wildcard tests/bench/malloc/*.c)): FILE_FLAGS = $(IMAGE_FLAGS) -DWITH_LULL

# The loop is the same in every build of the library.
$(BUILD)/malloc-lull.elf: $(BUILD)/liblull-malloc.a $(LIB)
$(PEER_MALLOCS) $(BUILD)/malloc-lull.elf: $(BUILD)/malloc-%.elf: $(MALLOC_BENCH) \
		tests/bench/malloc/sbrk.c $(wildcard linker/*.ld) $(BUILD)/settings
	$(Q)$(COMPILE) -O2 -fno-builtin -Iarch/include -Iarch -Llinker -Wl,--gc-sections \
		$(MALLOC_BENCH) $($*.malloc) -o $@

bench-images: $(PEER_MALLOCS)

HELP += 'malloc-bench TARGET=cortex-m3|count the instructions of malloc and free; takes OPT and BUILD'
.PHONY: malloc-bench
malloc-bench: $(BUILD)/malloc-lull.elf
	$(Q)$(RUNNER) $(COUNTING) -kernel $<
endif
