# `make trace` and `make debug`, each with an image of its own.

HELP += 'trace [TARGET=t] [CMD=c]|write build/t/trace.json for Perfetto: threads, interrupts, slices'
HELP += 'debug [TARGET=t] [CMD=a;b]|boot the test kernel under GDB, with commands for the heap'
.PHONY: trace trace-now debug debug-now

GDB_PACKAGES := gdb-multiarch:gdb-multiarch

trace debug:
	@$(if $(QEMU),,$(error $(TARGET) has no kernel to $@))
	@qemu/install-packages.sh $(PACKAGES) python3:python3 $(if $(filter debug,$@),$(GDB_PACKAGES))
	@$(MAKE) $@-now

ifdef QEMU
$(eval $(call image,traced,qemu/recorder.c))
-include $(BUILD)/qemu/recorder.c.d
traced.link := -Wl,--wrap=kernel_tick,--wrap=kernel_switch

# Time is counted in instructions, 8 ns each, so that the host's load does not show. QEMU
# cannot count so while it runs several CPUs at once.
ifeq ($(CPUS),1)
TRACE_CLOCK := -icount shift=3,sleep=off
endif
trace-now: $(BUILD)/traced.$(IMAGE)
	$(Q)$(call boot,traced,$(HEAP_OPTION)trace $(or $(value CMD),demo),$(TRACE_CLOCK) $(QEMU_FLAGS)) \
		>$(BUILD)/trace.log; status=$$?; grep -v '@trace ' $(BUILD)/trace.log; \
		qemu/timeline.py $(BUILD)/trace.log $(BUILD)/trace.json && exit $$status

$(eval $(call image,debugged))
debugged.link := -Wl,-u,lull_dump_to_debugger
debug-now: $(BUILD)/debugged.elf
	@$(if $(filter elf,$(IMAGE)),,$(error firmware moves the $(TARGET) image, so GDB has no symbols))
	$(Q)qemu/debug.py --gdb-flags=$(call quote,$(value GDB_FLAGS)) $< -- $(QEMU) -kernel $< \
		-append $(call quote,$(HEAP_OPTION)$(value CMD)) $(QEMU_FLAGS)
endif
