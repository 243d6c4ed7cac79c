ifeq ($(TARGET),host)
$(BUILD)/spin/pan: tests/spin/cycle.pml
	@mkdir -p $(@D)
	$(Q)cd $(@D) && spin -a $(abspath $<) && gcc -O1 -w -DSAFETY -DNOREDUCE -DNOFAIR pan.c -o pan

TESTS += spin
spin.needs := $(BUILD)/spin/pan
spin.run := tests/spin/check.sh $(spin.needs) test
SOAKS += spin-large
spin-large.needs := $(spin.needs)
spin-large.run := tests/spin/check.sh $(spin.needs) soak

# Only one of these is searched for long enough to repay optimising it.
$(BUILD)/spin/%/pan: tests/spin/%.pml tests/spin/memory.pml
	@mkdir -p $(@D)
	$(Q)cd $(@D) && spin -a $(abspath $<) && gcc -O$(if $(filter rounds,$*),1,0) -w -DSAFETY \
		-DNOREDUCE -DNOFAIR -DMEMLIM=1900 pan.c -o pan

TESTS += spin-cpus
spin-cpus.needs := $(foreach name,rounds parking gate row leaving,$(BUILD)/spin/$(name)/pan)
spin-cpus.run := tests/spin/cpus.sh $(BUILD)/spin test
SOAKS += spin-cpus-large
spin-cpus-large.needs := $(spin-cpus.needs)
spin-cpus-large.run := tests/spin/cpus.sh $(BUILD)/spin soak
TEST_PACKAGES += spin:spin
SOAK_PACKAGES += spin:spin
endif
