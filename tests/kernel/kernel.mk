BARE_METAL_TESTS += tests/kernel

ifdef QEMU
KERNEL_TESTS := $(sort $(wildcard $(addsuffix /*.c,tests/kernel tests/kernel/$(CPU) tests/kernel/$(TARGET) \
	$(if $(filter -mfloat-abi=hard,$(CPU_FLAGS)),tests/kernel/$(CPU)-fpu) $(if $(filter 1,$(SMP)),tests/kernel/smp))))
$(eval $(call image,tests,$(KERNEL_TESTS)))

TESTS += demo kernel
demo.needs := $(BUILD)/kernel.$(IMAGE)
demo.run = $(call boot,kernel)
kernel.needs := $(BUILD)/tests.$(IMAGE)
kernel.run = $(call boot,tests,test)
endif

ifdef PAGING_SOURCES
TESTS += paging
paging.needs := $(BUILD)/kernel.$(IMAGE) $(BUILD)/with-smp/kernel.$(IMAGE)
paging.run = tests/kernel/paging.sh $(BUILD) $(RUNNER)
endif

# The tests for one CPU run bound to CPU 0, while the others collect.
ifdef SMP_SOURCES
TESTS += cpus cpus-console
cpus.needs := $(BUILD)/with-smp/tests.elf
cpus.run = $(call boot,with-smp/tests,cpu bind 0; test,$(call with_cpus,3))
cpus-console.needs := $(addprefix $(BUILD)/with-smp/,kernel.elf tests.elf traced.elf)
cpus-console.timeout := 300
cpus-console.run = tests/kernel/smp/console.sh $(TARGET) $(BUILD)/with-smp '$(CROSS)' \
	$(RUNNER) $(HOST_THREADS)
endif

ifeq ($(TARGET),x86_64)
TESTS += cpus-shell
cpus-shell.needs := $(BUILD)/with-smp/kernel.elf
cpus-shell.run = tests/shell/typist.py --all \
	$(subst qemu/boot.py,qemu/shell.py --timeout 100,$(call boot,with-smp/kernel,shell,$(call with_cpus,4)))
endif
