# Unit tests of the library for several CPUs, on the host's own port.
ifeq ($(TARGET),host)
$(BUILD)/smp-threads: $(call objects,$(call sources,tests/smp-threads) tests/support/check.c tests/support/runner.c) $(LIB)
	$(Q)$(COMPILE) -pthread $^ -o $@

TESTS += smp-threads
smp-threads.needs := $(BUILD)/with-smp/smp-threads
smp-threads.run := $(smp-threads.needs) $(UNIT)
endif
