ifdef QEMU
TESTS += failures
failures.needs := $(BUILD)/tests.$(IMAGE)
failures.run = tests/verdicts/failures.sh $(if $(SLOW_BOOT),--few,--all) $(call boot_with,tests)
endif

ifeq ($(TARGET),host)
TESTS += runners
runners.run := tests/verdicts/runners.sh
endif
