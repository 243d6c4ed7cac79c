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
TEST_PACKAGES += spin:spin
SOAK_PACKAGES += spin:spin
endif
