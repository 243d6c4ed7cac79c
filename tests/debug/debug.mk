# The debug build: each mistake is caught, and a correct program gets no warning.
BARE_METAL_TESTS += tests/debug/kernel

ifeq ($(TARGET),host)
include tests/support/sim.inc
checked.variant := DEBUG=1 OPT=-O1 CFLAGS=$(SIM_FLAGS)
checked32.variant := $(checked.variant) HOST_CPU=i386
MISTAKES := $(wildcard tests/debug/*.c) tests/unit/main.c tests/unit/fixtures.c \
	tests/unit/region_fixtures.c
$(BUILD)/mistakes: $(call objects,$(MISTAKES)) $(SIM_PARTS)
	$(Q)$(SIM_LINK) $^ -o $@
$(BUILD)/sanitized: tests/debug/asan/program.c $(LIB)
	$(Q)$(COMPILE) -fsanitize=address $^ -o $@

TESTS += debug debug-asan debug-model
debug.needs := $(BUILD)/with-checked/mistakes
debug.run := $(BUILD)/with-checked/mistakes $(UNIT)
debug-asan.needs := $(BUILD)/with-checked/sanitized
debug-asan.run := tests/debug/asan/asan.sh $(BUILD)/with-checked/sanitized
debug-model.needs := $(BUILD)/with-checked/model
debug-model.run := $(BUILD)/with-checked/model $(or $(SEED),1)000 200000

TESTS += debug-model-regions
debug-model-regions.needs := $(debug-model.needs)
debug-model-regions.run := REGIONS=1 $(BUILD)/with-checked/model $(or $(SEED),1)500 100000

SOAKS += debug-model-long
debug-model-long.needs := $(debug-model.needs)
debug-model-long.run := $(BUILD)/with-checked/model $(or $(SEED),1)0000 10000000

ifeq ($(CPU),x86_64)
SOAKS += debug-32
debug-32.needs := $(BUILD)/with-checked32/mistakes
debug-32.run := $(debug-32.needs)
endif
endif

# The smallest machine in every run, and the rest in the long tests.
ifdef QEMU
$(eval $(call image,mistakes,$(call sources,tests/debug/kernel)))
checked.variant := DEBUG=1
$(if $(filter cortex-m0,$(TARGET)),TESTS,SOAKS) += debug
debug.needs := $(BUILD)/with-checked/mistakes.$(IMAGE)
debug.run = tests/debug/kernel/mistakes.sh $(call boot_with,with-checked/mistakes)
endif
