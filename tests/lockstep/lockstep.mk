# Two CPUs that take turns in one thread, for races that are too narrow to meet by chance.
ifeq ($(TARGET),host)
lockstep.variant := SMP=1 OPT=-O1 CFLAGS=-DLULL_HOST_INTERRUPTS
$(BUILD)/lockstep: $(call objects,$(call sources,tests/lockstep)) $(LIB)
	$(Q)$(COMPILE) -Wl,--wrap=lull_cpu_spill,--wrap=lull_chunk_around $^ -o $@

TESTS += lockstep
lockstep.needs := $(BUILD)/with-lockstep/lockstep
lockstep.run := $(lockstep.needs)
endif
