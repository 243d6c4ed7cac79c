# Two CPUs that take turns in one thread, for races that are too narrow to meet by chance.
ifeq ($(TARGET),host)
include tests/support/sim.inc
$(BUILD)/smp-races: $(call objects,$(call sources,tests/smp-races) tests/support/check.c tests/support/runner.c) $(LIB)
	$(Q)$(COMPILE) -Wl,--wrap=lull_cpu_spill,--wrap=lull_block_around $^ -o $@

$(call tidied,tests/smp-races/last_pause.c): FILE_FLAGS = -DLULL_SMP

TESTS += smp-races
smp-races.needs := $(BUILD)/with-stepped-smp/smp-races
smp-races.run := $(smp-races.needs)

TESTS += smp-spins-debug
smp-spins-debug.needs := $(BUILD)/with-smp-debug/smp-races
smp-spins-debug.run := $(smp-spins-debug.needs) the_debug_build
endif
