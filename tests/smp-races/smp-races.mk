# Two CPUs that take turns in one thread, for races that are too narrow to meet by chance.
ifeq ($(TARGET),host)
smp-races.variant := SMP=1 OPT=-O1 CFLAGS=-DLULL_HOST_INTERRUPTS
$(BUILD)/smp-races: $(call objects,$(call sources,tests/smp-races) tests/support/check.c) $(LIB)
	$(Q)$(COMPILE) -Wl,--wrap=lull_cpu_spill,--wrap=lull_chunk_around $^ -o $@

TESTS += smp-races
smp-races.needs := $(BUILD)/with-smp-races/smp-races
smp-races.run := $(smp-races.needs)
endif
