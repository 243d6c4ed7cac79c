# Links the test kernel for a target that has a machine to run on.

ifeq ($(SMP),1)
KERNEL_SOURCES := $(call sources,kernel) $(BOARD_SOURCES) $(SMP_SOURCES)
else
KERNEL_SOURCES := $(filter-out kernel/smp/%,$(call sources,kernel)) $(BOARD_SOURCES)
endif
KERNEL_SOURCES := $(if $(PAGING_SOURCES),$(KERNEL_SOURCES) $(PAGING_SOURCES),$(filter-out kernel/paging/%,$(KERNEL_SOURCES)))
IMAGE_FLAGS = -Iarch/include -Iarch -Ikernel -DTARGET_NAME='"$(TARGET)"' $(KERNEL_FLAGS)

# $(call image,NAME,SOURCES) defines $(BUILD)/NAME.elf: the kernel with more commands linked in.
define image
IMAGE_SOURCES += $2
$(call objects,$(KERNEL_SOURCES) $2) $(call tidied,$(KERNEL_SOURCES) $2): FILE_FLAGS = $$(IMAGE_FLAGS)
$(BUILD)/$1.elf: $(call objects,$(KERNEL_SOURCES) $2) $(LIB) $(wildcard linker/*.ld)
	$(Q)$$(COMPILER) $$(OPT) $$(CPU_FLAGS) $$(CFLAGS) -Llinker -Wl,--gc-sections $$(LINK_FLAGS) \
		$$($1.link) $$(LDFLAGS) $$(filter %.o %.a,$$^) $$(LINK_LIBS) -o $$@
endef
$(eval $(call image,kernel))

# $(call boot,NAME,COMMAND LINE,MORE QEMU OPTIONS) is the shell command that runs an image, and
# $(call boot_with,NAME) is the same for a script that adds the command line itself.
RUNNER = qemu/boot.py --pass-code $(QEMU_PASS) $(RUN_FLAGS) -- $(QEMU)
boot_with = $(RUNNER) -kernel $(BUILD)/$1.$(IMAGE) -append
boot = $(call boot_with,$1) $(call quote,$2) $3

.PHONY: kernel
kernel: $(BUILD)/kernel.$(IMAGE)
run-now: kernel
	$(Q)$(call boot,kernel,$(value CMD),$(QEMU_FLAGS))

SHELL_RUNNER = $(subst qemu/boot.py,qemu/shell.py,$(call boot_with,kernel))
HEAP_OPTION = $(if $(HEAP),heap=$(HEAP) )
shell-now: kernel
ifeq ($(strip $(value CMD)),)
	$(Q)$(SHELL_RUNNER) '$(HEAP_OPTION)shell' $(QEMU_FLAGS)
else
	$(Q)$(call boot,kernel,$(HEAP_OPTION)$(value CMD),$(QEMU_FLAGS))
endif
