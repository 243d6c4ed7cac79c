# Types at the kernel's shell: everything on two machines, and a few lines on each of the rest.
ifdef QEMU
TESTS += shell
shell.needs := $(BUILD)/kernel.$(IMAGE)
shell.run = tests/shell/typist.py $(if $(filter x86_64 cortex-m0,$(TARGET)),--all,--few) \
	$(subst qemu/boot.py,qemu/shell.py --timeout 100,$(call boot_with,kernel)) shell
endif

# Regions: on a large heap, and on one of 64 KiB.
x86_64.regions_heap := 4M
cortex-m3.regions_heap := 64K
ifdef $(TARGET).regions_heap
TESTS += regions-shell
regions-shell.needs := $(shell.needs)
regions-shell.run = tests/shell/regions.sh $($(TARGET).regions_heap) $(call boot_with,kernel)
endif

ifeq ($(TARGET),x86_64)
TESTS += shell-scripts
shell-scripts.needs := $(shell.needs)
shell-scripts.run = tests/shell/scripts.sh $(BUILD) $(call boot_with,kernel)
endif
