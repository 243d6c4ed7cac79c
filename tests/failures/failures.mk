ifdef QEMU
TESTS += failures-reported
failures-reported.needs := $(BUILD)/tests.$(IMAGE)
failures-reported.run = tests/failures/failures.sh $(if $(SLOW_BOOT),--few,--all) $(call boot_with,tests)
endif

ifeq ($(TARGET),host)
TESTS += failures-judged
failures-judged.run := tests/failures/runners.sh
endif
