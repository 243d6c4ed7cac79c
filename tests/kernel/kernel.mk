BARE_METAL_TESTS += tests/kernel

ifdef QEMU
KERNEL_TESTS := $(sort $(wildcard $(addsuffix /*.c,tests/kernel tests/kernel/$(CPU) tests/kernel/$(TARGET))))
$(eval $(call image,tests,$(KERNEL_TESTS)))

TESTS += demo kernel
demo.needs := $(BUILD)/kernel.$(IMAGE)
demo.run = $(call boot,kernel)
kernel.needs := $(BUILD)/tests.$(IMAGE)
kernel.run = $(call boot,tests,test)
endif
