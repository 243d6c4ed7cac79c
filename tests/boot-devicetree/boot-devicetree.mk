# What is particular to the Arm and RISC-V `virt` machines.
BARE_METAL_TESTS += tests/boot-devicetree

ifneq ($(filter aarch64 armv7a riscv64 riscv32,$(TARGET)),)
$(eval $(call image,machines,tests/boot-devicetree/kernel/commands.c))
TESTS += boot-devicetree
boot-devicetree.needs := $(BUILD)/machines.elf
boot-devicetree.run := tests/boot-devicetree/machines.py $(TARGET) $(BUILD)/machines.elf $(QEMU)
TEST_PACKAGES += device-tree-compiler:dtc

# The register tests again, in a kernel whose compiler may use floating-point and vector registers.
FLOAT_SOURCES := $(call sources,tests/broken-port) tests/kernel/test.c tests/boot-devicetree/kernel/float.c
$(eval $(call image,float,$(FLOAT_SOURCES)))
float.link = $(broken-port.link)
TESTS += float-registers
float.variant := FLOAT=yes
float-registers.needs := $(BUILD)/with-float/float.elf
float-registers.run = $(call boot,with-float/float,heap=256K selftest; test; demo,$(STEADY_TICKS))
endif

# On Arm, such a kernel may also link a library that was built without them. Only one file differs,
# which comes first and so leaves the archive's unused.
ifeq ($(TARGET),aarch64)
$(BUILD)/integer-spill.obj: arch/aarch64/lib/spill.c $(LIB)
	$(Q)$(COMPILE) $(LIB_FLAGS) -mgeneral-regs-only -c $< -o $@
$(eval $(call image,mixed-float,$(FLOAT_SOURCES)))
mixed-float.link = $(float.link) $(BUILD)/integer-spill.obj
$(BUILD)/mixed-float.elf: $(BUILD)/integer-spill.obj
TESTS += float-registers-mixed
float-registers-mixed.needs := $(BUILD)/with-float/mixed-float.elf
float-registers-mixed.run = $(call boot,with-float/mixed-float,heap=256K test registers,$(STEADY_TICKS))
endif
