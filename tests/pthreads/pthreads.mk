# Unit tests of the library for several CPUs, on the host's own port.
ifeq ($(TARGET),host)
$(BUILD)/pthreads: $(call objects,$(call sources,tests/pthreads)) $(LIB)
	$(Q)$(COMPILE) -pthread $^ -o $@

TESTS += pthreads
pthreads.needs := $(BUILD)/with-pthreads/pthreads
pthreads.run := $(pthreads.needs) $(UNIT)
pthreads.variant := SMP=1
endif
