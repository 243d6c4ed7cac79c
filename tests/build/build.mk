TESTS += compilers
TEST_PACKAGES += clang:clang
compilers.timeout := 600
compilers.run = tests/build/matrix.sh $(TARGET) $(BUILD) $(if $(filter host,$(TARGET)),-,$(CROSS)nm) \
	$(CROSS)gcc clang

ifeq ($(TARGET),host)
TESTS += selftest packages readme layout
layout.run := tests/build/layout.sh
readme.needs := $(LIB)
readme.run := tests/build/readme.sh $(BUILD)
selftest.needs := $(BUILD)/selftest
selftest.run := $(BUILD)/selftest
packages.run := tests/build/packages.sh
endif

# $(call rebuilt,NAME,OVERRIDES) builds the kernel and its tests in another way, and runs them.
define rebuilt
TESTS += $1
$1.variant := $2
$1.needs := $(BUILD)/with-$1/tests.$(IMAGE)
$1.run = $$(call boot,with-$1/tests,heap=256K selftest; test; demo)
endef

ifneq ($(filter x86_64 riscv32,$(TARGET)),)
$(eval $(call rebuilt,lto,CFLAGS=-flto=auto))
endif
ifeq ($(TARGET),x86_64)
$(eval $(call rebuilt,clang-O0,CC=clang OPT=-O0))
endif
