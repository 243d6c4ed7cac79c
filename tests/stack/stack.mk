# Symbols are bound at the start, as the dynamic linker needs more stack than the test has.
ifeq ($(TARGET),host)
$(BUILD)/long-list: $(call objects,tests/stack/long_list.c) $(LIB)
	$(Q)$(COMPILE) -Wl,-z,now $^ -o $@

TESTS += small-stack
small-stack.needs := $(BUILD)/long-list
small-stack.run := $(small-stack.needs)
endif

# tests/bounds/ runs this, and holds its figures to their limits.
BARE_METAL_TESTS += tests/stack/firmware
ifeq ($(TARGET),cortex-m3)
$(eval $(call firmware,depth,tests/stack/firmware/depth.c))
endif
