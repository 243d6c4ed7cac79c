# Unit tests of the library for several CPUs, on the host's own port.
ifeq ($(TARGET),host)
$(BUILD)/smp-threads: $(call objects,$(call sources,tests/smp-threads) tests/support/check.c) $(LIB)
	$(Q)$(COMPILE) -pthread $^ -o $@

TESTS += smp-threads
smp-threads.needs := $(BUILD)/with-smp/smp-threads
smp-threads.run := $(smp-threads.needs) $(UNIT)

# It shares the library of tests/smp-model, so it waits for the other makes in that folder.
$(BUILD)/with-smp/smp-threads: | $(BUILD)/with-smp/combinations
endif
