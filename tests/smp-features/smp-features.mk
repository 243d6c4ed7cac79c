# The optional features on several CPUs. UNIT=name chooses tests.
ifeq ($(TARGET),host)
SMP_FEATURES := $(call objects,$(wildcard tests/smp-features/*.c) $(call sources,gc/compat/malloc))
$(SMP_FEATURES): FILE_FLAGS = $(LIB_FLAGS) $(if $(findstring =thread,$(CFLAGS)),-DUNDER_THREAD_SANITIZER)
$(BUILD)/smp-features: $(SMP_FEATURES) $(call objects,tests/support/check.c tests/support/runner.c) $(LIB)
	$(Q)$(COMPILE) -pthread -Wl,--wrap=lull_is_doomed,--wrap=lull_port_relax $^ -o $@

$(BUILD)/smp-features-boehm: tests/dropin/boehm_threads.c $(call objects,tests/smp-features/start.c $(GC_SOURCES)) $(LIB)
	$(Q)$(COMPILE) -Igc/compat/include -Iports/linux/include -pthread $^ -o $@

define smp_features_job
TESTS += $1
$1.needs := $(BUILD)/with-$2/smp-features
$1.run := TSAN_OPTIONS=halt_on_error=1 $(BUILD)/with-$2/smp-features $(UNIT)
endef
$(eval $(call smp_features_job,smp-features,smp))
$(eval $(call smp_features_job,smp-features-tsan,smp-tsan))
$(eval $(call smp_features_job,smp-features-debug,smp-debug))
smp-debug.variant := SMP=1 DEBUG=1 OPT=-O1
TESTS += smp-features-boehm-tsan
smp-features-boehm-tsan.needs := $(BUILD)/with-smp-tsan/smp-features-boehm
smp-features-boehm-tsan.run := TSAN_OPTIONS=halt_on_error=1 $(BUILD)/with-smp-tsan/smp-features-boehm
endif
