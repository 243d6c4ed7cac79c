# A fault at every instruction. `make test` runs it on the host, and a sample on each board.
# There `make soak` stops at every instruction, and with SWEEP=every=1 tries every adversary too.
# PREEMPT=name keeps the host to one operation, of the scene without regions.
BARE_METAL_TESTS += tests/preempt/board
PREEMPT_SOURCES := $(wildcard tests/preempt/*.c)

ifeq ($(TARGET) $(CPU),host x86_64)
PREEMPT_CPUS := tests/preempt/$(if $(filter 1,$(SMP)),host/two_cpus.c,one_cpu.c)
PREEMPT_SOURCES := $(filter-out %/one_cpu.c,$(PREEMPT_SOURCES)) $(PREEMPT_CPUS) tests/preempt/host/machine.c
$(call objects,$(PREEMPT_SOURCES)) $(call tidied,$(PREEMPT_SOURCES)): FILE_FLAGS = -Ikernel
$(BUILD)/preempt: $(call objects,$(PREEMPT_SOURCES) kernel/text.c) $(LIB)
	$(Q)$(COMPILE) -Wl,-z,now $^ -o $@

include tests/support/sim.inc
TESTS += preempt
preempt.needs := $(BUILD)/with-stepped/preempt
preempt.run := $(BUILD)/with-stepped/preempt $(PREEMPT)
preempt.timeout := 300

# The same director, with a scene of its own.
REGION_PLAYS := $(wildcard tests/preempt/regions/*.c)
$(BUILD)/preempt-regions: $(call objects,$(REGION_PLAYS) $(PREEMPT_CPUS) kernel/text.c \
		$(addprefix tests/preempt/,sweep.c peek.c port.c host/machine.c)) $(LIB)
	$(Q)$(COMPILE) -Wl,-z,now $^ -o $@
TESTS += $(if $(PREEMPT),,regions-preempt)
regions-preempt.needs := $(BUILD)/with-stepped/preempt-regions
regions-preempt.run := $(BUILD)/with-stepped/preempt-regions
regions-preempt.timeout := 300

# Both scenes on two CPUs: a sample, and in the soak every instruction.
define on_two_cpus
$1 += $2
$2.needs := $(BUILD)/with-stepped-smp/$3
$2.run := $(BUILD)/with-stepped-smp/$3 '$4 $(PREEMPT)'
endef
$(eval $(call on_two_cpus,TESTS,two-cpus-sample,preempt,every=41))
$(eval $(call on_two_cpus,SOAKS,two-cpus-all,preempt,every=1))
ifndef PREEMPT
$(eval $(call on_two_cpus,TESTS,two-cpus-sample-regions,preempt-regions,every=41))
$(eval $(call on_two_cpus,SOAKS,two-cpus-all-regions,preempt-regions,every=1))
endif

# Another compiler or level keeps other things in registers, and -Os leaves the short cuts out.
stepped-Os.variant := $(stepped.variant) OPT=-Os
stepped-clang.variant := $(stepped.variant) CC=clang
SOAKS += preempt-all preempt-Os preempt-clang
preempt-all.needs := $(preempt.needs)
preempt-all.run := $(preempt.needs) 'every=1 $(PREEMPT)'
SOAK_PACKAGES += clang:clang
$(foreach name,Os clang,$(eval preempt-$(name).needs := $(BUILD)/with-stepped-$(name)/preempt) \
	$(eval preempt-$(name).run = $$(preempt-$(name).needs)))
endif

x86_64.alarm := apic
cortex-m.alarm := systick
aarch64.alarm := virt
arm.alarm := virt
riscv.alarm := virt

# UEFI has the same CPU as x86_64.
ifneq ($(and $(QEMU),$(filter-out uefi,$(TARGET))),)
PREEMPT_BOARD := tests/preempt/board/machine.c tests/preempt/board/alarm/$($(CPU).alarm).c
PREEMPT_SOURCES += $(PREEMPT_BOARD)
TIDY_SOURCES += $(PREEMPT_BOARD)
$(call objects,$(PREEMPT_SOURCES)) $(call tidied,$(PREEMPT_BOARD)): FILE_FLAGS = $(IMAGE_FLAGS) \
	$(if $(filter cortex-m0,$(TARGET)),-DHAS_SPARE_RAM=0)
$(BUILD)/preempt.elf: $(call objects,$(PREEMPT_SOURCES) $(BOARD_SOURCES) \
		$(addprefix kernel/,console.c panic.c text.c)) $(LIB)
	$(Q)$(COMPILER) $(OPT) $(CPU_FLAGS) $(CFLAGS) -Llinker -Wl,--gc-sections $(LINK_FLAGS) \
		$(LDFLAGS) $^ $(LINK_LIBS) -o $@

COUNT_INSTRUCTIONS := -icount shift=10,sleep=off
TESTS += preempt
preempt.needs := $(BUILD)/preempt.$(IMAGE)
preempt.run = $(call boot,preempt,lean every=101,$(COUNT_INSTRUCTIONS))
SOAKS += preempt-all
SWEEP ?= lean every=1
preempt-all.needs := $(preempt.needs)
preempt-all.run = $(subst boot.py,boot.py --timeout 3600,$(call boot,preempt,$(SWEEP),$(COUNT_INSTRUCTIONS)))
endif
