# Symbols are bound at the start, as the dynamic linker needs more stack than the test has.
ifeq ($(TARGET),host)
$(BUILD)/long-list: $(call objects,tests/stack/long_list.c) $(LIB)
	$(Q)$(COMPILE) -Wl,-z,now $^ -o $@

TESTS += small-stack
small-stack.needs := $(BUILD)/long-list
small-stack.run := $(small-stack.needs)
endif
