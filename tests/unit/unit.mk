# Unit tests on the simulated machine, under ASan and UBSan, for 64 and for 32 bits.
# The first makes the promises of handlers and fields, and the second none.
ifeq ($(TARGET),host)
include tests/support/sim.inc

sim.variant := OPT=-O1 CFLAGS='$(SIM_FLAGS) $(SANITIZE)'
sim32.variant := OPT=-O1 CFLAGS='$(SIM_FLAGS) $(SANITIZE) -fno-pic' HOST_CPU=i386

$(BUILD)/unit: $(call objects,$(call sources,tests/unit) $(GC_SOURCES)) $(SIM_PARTS)
	$(Q)$(SIM_LINK) $^ -o $@

TESTS += unit
unit.needs := $(BUILD)/with-sim/unit
unit.run := $(BUILD)/with-sim/unit $(UNIT)
TEST_PACKAGES += libasan8 libubsan1

ifeq ($(CPU),x86_64)
TESTS += unit-32
unit-32.needs := $(BUILD)/with-sim32/unit
unit-32.run := NO_PROMISES=1 $(BUILD)/with-sim32/unit $(UNIT)
TEST_PACKAGES += lib32gcc-12-dev libc6-dev-i386
endif
endif
