# Symbols are bound at the start, as the dynamic linker needs more stack than the test has.
ifeq ($(TARGET),host)
$(BUILD)/long-list: $(call objects,tests/stack/long_list.c) $(LIB)
	$(Q)$(COMPILE) -Wl,-z,now $^ -o $@

TESTS += small-stack
small-stack.needs := $(BUILD)/long-list
small-stack.run := $(small-stack.needs)
endif

# tests/bounds/ runs this, and holds its figures to their limits.
BARE_METAL_TESTS += tests/stack/firmware
ifeq ($(TARGET),cortex-m3)
DEPTH_PROGRAMS := tests/stack/firmware/depth.c tests/stack/firmware/small_depth.c
$(eval $(call firmware,depth,$(word $(if $(WITH_SMALL),2,1),$(DEPTH_PROGRAMS))))
TIDY_SOURCES += $(DEPTH_PROGRAMS)
$(call tidied,$(DEPTH_PROGRAMS)): FILE_FLAGS = $(KERNEL_FLAGS)
endif

# The columns of the table in docs/porting.md.
BARE_METAL_TESTS += tests/stack/kernel
ifneq ($(filter cortex-m3 riscv64,$(TARGET)),)
$(eval $(call image,depths,tests/stack/kernel/calls.c))
TESTS += stack-table
stack-table.needs := $(BUILD)/depths.elf
stack-table.run = tests/stack/table.sh $(if $(filter riscv64,$(TARGET)),2,1) \
	$(call boot,depths,heap=256K depths)
endif
ifeq ($(TARGET),riscv64)
TESTS += stack-table-cpus
stack-table-cpus.needs := $(BUILD)/with-smp/depths.elf
stack-table-cpus.run = tests/stack/table.sh 3 \
	$(call boot,with-smp/depths,heap=256K depths,$(call with_cpus,2))
endif
