# What is particular to the Arm and RISC-V `virt` machines.
ifneq ($(filter aarch64 riscv64 riscv32,$(TARGET)),)
$(eval $(call image,virt,tests/kernel/virt/commands.c))
TESTS += virt
virt.needs := $(BUILD)/virt.elf
virt.run := tests/virt/machines.py $(TARGET) $(BUILD)/virt.elf $(QEMU)
TEST_PACKAGES += device-tree-compiler:dtc

# The register tests again, in a kernel whose compiler may use floating-point and vector registers.
$(eval $(call image,float,$(call sources,tests/sabotage) tests/kernel/test.c tests/kernel/virt/float.c))
float.link = $(sabotage.link)
TESTS += float
float.variant := FLOAT=yes
float.needs := $(BUILD)/with-float/float.elf
float.run = $(call boot,with-float/float,heap=256K selftest; test; demo,$(STEADY_TICKS))
endif

# On Arm, such a kernel may also link a library that was built without them.
ifeq ($(TARGET),aarch64)
$(call objects,arch/aarch64/lib/spill.c): FILE_FLAGS += $(SPILL_FLAGS)
TESTS += mixed-float
mixed-float.variant := FLOAT=yes SPILL_FLAGS=-mgeneral-regs-only
mixed-float.needs := $(BUILD)/with-mixed-float/float.elf
mixed-float.run = $(call boot,with-mixed-float/float,heap=256K test registers,$(STEADY_TICKS))
endif
