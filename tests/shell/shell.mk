# Types at the kernel's shell: everything on two machines, and a few lines on each of the rest.
ifdef QEMU
TESTS += shell
shell.needs := $(BUILD)/kernel.$(IMAGE)
shell.run = tests/shell/typist.py $(if $(filter x86_64 cortex-m0,$(TARGET)),--all,--few) \
	$(subst qemu/boot.py,qemu/shell.py --timeout 100,$(call boot_with,kernel)) shell
endif

ifeq ($(TARGET),x86_64)
TESTS += shell-scripts regions-shell
regions-shell.needs := $(shell.needs)
regions-shell.run = tests/shell/regions.sh heap=4M $(call boot_with,kernel)
shell-scripts.needs := $(shell.needs)
shell-scripts.run = tests/shell/scripts.sh $(BUILD) $(call boot_with,kernel)
endif
