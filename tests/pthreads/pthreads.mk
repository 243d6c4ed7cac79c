# Unit tests of the library for several CPUs, on the host's own port.
ifeq ($(TARGET),host)
$(BUILD)/pthreads: $(call objects,$(call sources,tests/pthreads)) $(LIB)
	$(Q)$(COMPILE) -pthread $^ -o $@

TESTS += pthreads
pthreads.needs := $(BUILD)/with-crowd/pthreads
pthreads.run := $(pthreads.needs) $(UNIT)

# It shares the library of tests/crowd, so it waits for the other makes in that folder.
$(BUILD)/with-crowd/pthreads: | $(BUILD)/with-crowd/combinations
endif
