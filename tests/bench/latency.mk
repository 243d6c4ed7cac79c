# Two kernels that count Lull's instructions: `latency` for holds, and `masks` for masks.
BARE_METAL_TESTS += tests/bench/latency
HELP += 'latency CMD=c [TARGET=t]|boot the kernel that counts instructions; CPUS=2 on x86_64; see docs/figures.md'

x86_64.icount_shift := 0
x86_64.latency_options := -m 1100M
cortex-m3.icount_shift := 7

ifdef $(TARGET).icount_shift
LATENCY_SOURCES := $(wildcard tests/bench/latency/*.c $(if $(filter 1,$(SMP)),tests/bench/latency/smp/*.c))
$(eval $(call image,latency,$(LATENCY_SOURCES)))
$(eval $(subst $(LIB),$(BUILD)/probed.a $(LIB),$(call image,masks,$(LATENCY_SOURCES))))
PROBED := lull_port_hold lull_port_release kernel_tick kernel_switch cpu_halt lull_seal \
	$(if $(filter 1,$(SMP)),lull_smp_answer board_cpu_relax,lull_port_clock)
latency.link := $(PROBED:%=-Wl,--wrap=%)
masks.link := $(latency.link)
$(call objects,$(LATENCY_SOURCES)) $(call tidied,$(LATENCY_SOURCES)): \
	FILE_FLAGS += -Itests/bench/latency/$(if $(filter 1,$(SMP)),smp,$(CPU)) -DICOUNT_SHIFT=$($(TARGET).icount_shift)

$(BUILD)/probed.a: $(LIB)
	$(Q)$(CROSS)objcopy --redefine-sym lull_port_mask=probe_mask \
		--redefine-sym lull_port_unmask=probe_unmask $< $@

COUNTING := -icount shift=$($(TARGET).icount_shift),sleep=off $($(TARGET).latency_options)

.PHONY: latency bench-images
latency: $(BUILD)/latency.elf
	$(Q)$(subst $(HOST_THREADS),,$(call boot,latency,$(value CMD),$(COUNTING)))

bench-images: $(BUILD)/latency.elf $(BUILD)/masks.elf $(BUILD)/counting

# The report and tests/bounds/ read from this file how to boot an image.
$(BUILD)/counting: FORCE
	@mkdir -p $(@D)
	@echo '$(subst --pass-code,--timeout 600 --pass-code,$(subst $(HOST_THREADS),,$(RUNNER))) $(COUNTING)' >$@
endif
