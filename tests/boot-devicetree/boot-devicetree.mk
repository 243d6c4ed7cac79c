# What is particular to the Arm and RISC-V `virt` machines.
BARE_METAL_TESTS += tests/boot-devicetree

ifneq ($(filter aarch64 riscv64 riscv32,$(TARGET)),)
$(eval $(call image,machines,tests/boot-devicetree/kernel/commands.c))
TESTS += boot-devicetree
boot-devicetree.needs := $(BUILD)/machines.elf
boot-devicetree.run := tests/boot-devicetree/machines.py $(TARGET) $(BUILD)/machines.elf $(QEMU)
TEST_PACKAGES += device-tree-compiler:dtc

# The register tests again, in a kernel whose compiler may use floating-point and vector registers.
$(eval $(call image,float,$(call sources,tests/broken-port) tests/kernel/test.c tests/boot-devicetree/kernel/float.c))
float.link = $(broken-port.link)
TESTS += float-registers
float.variant := FLOAT=yes
float-registers.needs := $(BUILD)/with-float/float.elf
float-registers.run = $(call boot,with-float/float,heap=256K selftest; test; demo,$(STEADY_TICKS))
endif

# On Arm, such a kernel may also link a library that was built without them.
ifeq ($(TARGET),aarch64)
$(call objects,arch/aarch64/lib/spill.c): FILE_FLAGS += $(SPILL_FLAGS)
TESTS += float-registers-mixed
mixed-float.variant := FLOAT=yes SPILL_FLAGS=-mgeneral-regs-only
float-registers-mixed.needs := $(BUILD)/with-mixed-float/float.elf
float-registers-mixed.run = $(call boot,with-mixed-float/float,heap=256K test registers,$(STEADY_TICKS))
endif
