BARE_METAL_TESTS += tests/sabotage

ifdef QEMU
WRAPPED := lull_cpu_spill lull_cpu_call_holding lull_cpu_spin_holding kernel_switch \
	lull_port_log lull_port_mask lull_port_unmask lull_port_hold
$(eval $(call image,sabotage,$(call sources,tests/sabotage) tests/kernel/test.c))
sabotage.link := $(WRAPPED:%=-Wl,--wrap=%)

TESTS += sabotage
sabotage.needs := $(BUILD)/sabotage.$(IMAGE)
sabotage.run = $(call boot,sabotage,test)
endif
