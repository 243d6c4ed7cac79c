# The optional features on several CPUs. UNIT=name chooses tests.
ifeq ($(TARGET),host)
BESIDE := $(call objects,$(wildcard tests/beside/*.c) $(call sources,gc/compat/malloc))
$(BESIDE): FILE_FLAGS = $(LIB_FLAGS) $(if $(findstring =thread,$(CFLAGS)),-DUNDER_THREAD_SANITIZER)
$(BUILD)/beside: $(BESIDE) $(LIB)
	$(Q)$(COMPILE) -pthread -Wl,--wrap=lull_is_doomed,--wrap=lull_port_relax $^ -o $@

$(BUILD)/beside-boehm: tests/dropin/boehm_threads.c $(call objects,tests/beside/start.c $(GC_SOURCES)) $(LIB)
	$(Q)$(COMPILE) -Igc/compat/include -Iports/linux/include -pthread $^ -o $@
$(BUILD)/beside: | $(if $(findstring =thread,$(CFLAGS)),$(BUILD)/beside-boehm)

# It shares the libraries of tests/crowd, so it waits for the make that builds those.
define beside_job
TESTS += $1
$1.needs := $(BUILD)/with-$2/beside
$1.run := TSAN_OPTIONS=halt_on_error=1 $(BUILD)/with-$2/beside $(UNIT)
endef
$(eval $(call beside_job,beside,crowd))
$(eval $(call beside_job,beside-tsan,crowd-tsan))
$(eval $(call beside_job,beside-debug,beside-debug))
beside-debug.variant := SMP=1 DEBUG=1 OPT=-O1
TESTS += beside-boehm-tsan
beside-boehm-tsan.needs := $(beside-tsan.needs)
beside-boehm-tsan.run := TSAN_OPTIONS=halt_on_error=1 $(BUILD)/with-crowd-tsan/beside-boehm
$(BUILD)/with-crowd/beside: | $(BUILD)/with-crowd/crowd
$(BUILD)/with-crowd-tsan/beside: | $(BUILD)/with-crowd-tsan/crowd
endif
