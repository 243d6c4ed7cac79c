BARE_METAL_TESTS += tests/bench/size

# $(call firmware,NAME,SOURCE) defines $(BUILD)/NAME.elf and its map: a program for Cortex-M with no
# kernel, on picolibc and the default port.
define firmware
TIDY_SOURCES += $2
$(call objects,$2) $(call tidied,$2): FILE_FLAGS = $(KERNEL_FLAGS)
$(BUILD)/$1.elf: $(call objects,$2) $(LIB) $(wildcard linker/*.ld)
	$(Q)$$(COMPILE) -Llinker $(LINK_FLAGS) -Wl,--gc-sections,-Map=$(BUILD)/$1.map \
		$$(filter %.o %.a,$$^) -o $$@
endef

ifeq ($(TARGET),cortex-m3)
$(eval $(call firmware,size,tests/bench/size/main.c))
$(eval $(call firmware,pool,tests/bench/size/pool.c))

# One goal, so that one sub-make builds both for a variant.
.PHONY: $(BUILD)/sizes
$(BUILD)/sizes: $(BUILD)/size.elf $(BUILD)/pool.elf
	@:
endif
