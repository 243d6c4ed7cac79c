# Which lines of gc/ the host's tests run, in the normal and the debug build together.
HELP += 'coverage|show the lines of gc/ that the tests on the host do not run'
LEAST_COVERAGE := 95
.PHONY: coverage
coverage:
	@qemu/install-packages.sh gcc:gcc libc6-dev gcovr:gcovr
	@$(MAKE) TARGET=host coverage-now

ifeq ($(TARGET),host)
include tests/support/sim.inc
counted.variant := OPT=-O0 CFLAGS='$(SIM_FLAGS) --coverage'
counted-debug.variant := $(counted.variant) DEBUG=1
COUNTED := $(BUILD)/with-counted $(BUILD)/with-counted-debug

$(BUILD)/boehm-interface: tests/dropin/boehm.c $(BUILD)/liblull-gc.a $(LIB)
	$(Q)$(COMPILE) -Igc/compat/include $^ -o $@

.PHONY: coverage-now $(BUILD)/counted
$(BUILD)/counted: $(BUILD)/unit $(BUILD)/model $(BUILD)/boehm-interface
	@:
coverage-now: $(BUILD)/with-counted/counted $(BUILD)/with-counted-debug/mistakes
	$(Q)find $(COUNTED) -name '*.gcda' -delete
	$(Q)$(BUILD)/with-counted/unit >$(BUILD)/coverage.log && \
		$(BUILD)/with-counted/model 1 1000000 >>$(BUILD)/coverage.log && \
		$(BUILD)/with-counted/boehm-interface >>$(BUILD)/coverage.log 2>&1 && \
		$(BUILD)/with-counted-debug/mistakes >>$(BUILD)/coverage.log || \
		{ grep -v '^ok' $(BUILD)/coverage.log; exit 1; }
	@echo 'Not built for the host, so not counted:' \
		$(filter-out $(LIB_SOURCES) $(GC_SOURCES),$(call sources,gc))
	$(Q)gcovr --filter gc/ --sort-uncovered --fail-under-line $(LEAST_COVERAGE) $(COUNTED:=/gc)
endif
