# Every set of the optional features, in each of the four builds of the library.
ifeq ($(TARGET),host)
COMBINATIONS := $(wildcard tests/combinations/*.c)
$(call objects,$(COMBINATIONS)) $(call tidied,$(COMBINATIONS)): \
	FILE_FLAGS = -D_DEFAULT_SOURCE -Igc/compat/include
$(BUILD)/combinations: $(call objects,$(COMBINATIONS) tests/support/check.c $(GC_SOURCES) \
		$(call sources,gc/compat/malloc)) $(LIB)
	$(Q)$(COMPILE) -pthread $^ -o $@

define combinations_job
TESTS += combinations$1
combinations$1.needs := $(BUILD)/$2combinations
combinations$1.run := $(BUILD)/$2combinations
endef
$(eval $(call combinations_job))
$(eval $(call combinations_job,-debug,with-debug/))
$(eval $(call combinations_job,-smp,with-smp/))
$(eval $(call combinations_job,-smp-debug,with-smp-debug/))
debug.variant := DEBUG=1 OPT=-O1
endif
