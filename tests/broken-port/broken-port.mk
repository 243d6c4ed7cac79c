BARE_METAL_TESTS += tests/broken-port

ifdef QEMU
WRAPPED := lull_cpu_spill lull_cpu_call_holding lull_cpu_spin_holding kernel_switch \
	lull_port_log lull_port_mask lull_port_unmask lull_port_hold
$(eval $(call image,broken-port,$(call sources,tests/broken-port) tests/kernel/test.c))
broken-port.link := $(WRAPPED:%=-Wl,--wrap=%)

# The self-test finds a leaky mask by waiting for a tick. On a busy host QEMU may deliver none for a
# long while, unless time is counted in instructions.
STEADY_TICKS := -icount shift=4,sleep=off

TESTS += broken-port
broken-port.needs := $(BUILD)/broken-port.$(IMAGE)
broken-port.run = $(call boot,broken-port,test,$(STEADY_TICKS))
endif
