# Heap dumps and their viewers, `make trace` and `make debug`.
ifeq ($(TARGET),host)
include tests/support/sim.inc
$(BUILD)/scenes: $(call objects,tests/tools/scenes.c) $(SIM_PARTS)
	$(Q)$(SIM_LINK) $^ -o $@

TESTS += tools
tools.needs := $(BUILD)/scenes
tools.run := tests/tools/run.py $(BUILD) captures graphs scenes snapshots terminals traces

SOAKS += tools-browser
tools-browser.needs := $(BUILD)/scenes
tools-browser.run := /usr/bin/python3 tests/tools/run.py $(BUILD) million browser
tools-browser.timeout := 900
SOAK_PACKAGES += chromium:chromium chromium-driver:chromedriver python3-selenium
endif

# A 64-bit and a 32-bit machine in `make test`, and the others in `make soak`.
ifeq ($(if $(QEMU),$(IMAGE)),elf)
$(if $(filter $(GDB_TESTED),$(TARGET)),TESTS,SOAKS) += tools
tools.needs := $(addprefix $(BUILD)/,kernel.elf tests.elf traced.elf debugged.elf)
tools.run := tests/tools/run.py $(BUILD) live -- --pass-code $(QEMU_PASS) -- $(QEMU)
TEST_PACKAGES += gdb-multiarch:gdb-multiarch
SOAK_PACKAGES += gdb-multiarch:gdb-multiarch
endif
