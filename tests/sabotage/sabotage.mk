BARE_METAL_TESTS += tests/sabotage

ifdef QEMU
WRAPPED := lull_cpu_spill lull_cpu_call_holding lull_cpu_spin_holding kernel_switch \
	lull_port_log lull_port_mask lull_port_unmask lull_port_hold
$(eval $(call image,sabotage,$(call sources,tests/sabotage) tests/kernel/test.c))
sabotage.link := $(WRAPPED:%=-Wl,--wrap=%)

# The self-test finds a leaky mask by waiting for a tick. On a busy host QEMU may deliver none for a
# long while, unless time is counted in instructions.
STEADY_TICKS := -icount shift=4,sleep=off

TESTS += sabotage
sabotage.needs := $(BUILD)/sabotage.$(IMAGE)
sabotage.run = $(call boot,sabotage,test,$(STEADY_TICKS))
endif
