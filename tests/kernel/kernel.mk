BARE_METAL_TESTS += tests/kernel

ifdef QEMU
KERNEL_TESTS := $(sort $(wildcard $(addsuffix /*.c,tests/kernel tests/kernel/$(CPU) tests/kernel/$(TARGET) \
	$(if $(filter 1,$(SMP)),tests/kernel/smp))))
$(eval $(call image,tests,$(KERNEL_TESTS)))

TESTS += demo kernel
demo.needs := $(BUILD)/kernel.$(IMAGE)
demo.run = $(call boot,kernel)
kernel.needs := $(BUILD)/tests.$(IMAGE)
kernel.run = $(call boot,tests,test)
endif

# The tests for one CPU run bound to CPU 0, while the others collect.
ifdef SMP_SOURCES
TESTS += cpus cpus-console
cpus.needs := $(BUILD)/with-smp/smp-images
cpus.run = $(call boot,with-smp/tests,cpu bind 0; test,$(call with_cpus,3))
cpus-console.needs := $(cpus.needs)
cpus-console.run = tests/kernel/smp/console.sh $(TARGET) $(BUILD)/with-smp '$(CROSS)' \
	$(RUNNER) $(HOST_THREADS)

# One goal, as two makes at once in the same folder would build the same objects.
$(BUILD)/smp-images: $(addprefix $(BUILD)/,kernel.elf tests.elf traced.elf)
	@touch $@
endif

ifeq ($(TARGET),x86_64)
TESTS += cpus-shell
cpus-shell.needs := $(cpus.needs)
cpus-shell.run = tests/shell/typist.py --all \
	$(subst qemu/boot.py,qemu/shell.py --timeout 100,$(call boot,with-smp/kernel,shell,$(call with_cpus,4)))
endif
