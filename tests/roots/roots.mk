# What the default port takes as roots on bare metal, and the guard beneath its stack.
BARE_METAL_TESTS += tests/roots

ROOTS_FIRMWARE := $(filter-out %/thread_pointer.c,$(wildcard tests/roots/*.c))

ifeq ($(TARGET)-$(BOARD),cortex-m3-mps2)
TEST_PACKAGES += libnewlib-arm-none-eabi lld:ld.lld
TIDY_SOURCES += $(ROOTS_FIRMWARE)
$(call tidied,$(ROOTS_FIRMWARE)): FILE_FLAGS = $(KERNEL_FLAGS)

TESTS += roots roots-small roots-scripts
roots.needs := $(LIB) $(BUILD)/liblull-malloc.a
roots.run = tests/roots/firmware.sh $(LIB) '' $(BUILD)/liblull-malloc.a $(QEMU)
roots-small.needs := $(BUILD)/with-small/liblull.a
roots-small.run = tests/roots/firmware.sh $(roots-small.needs) -DLULL_SMALL '' $(QEMU)
roots-scripts.run := tests/roots/scripts.sh
endif

# These CPUs have a thread pointer, in which a kernel for several may keep the CPU's number. The test
# joins the kernel's own, to spare an image.
ifneq ($(and $(QEMU),$(filter aarch64 arm riscv x86_64,$(CPU)),$(if $(filter 1,$(SMP)),,one)),)
THREAD_POINTER := tests/roots/thread_pointer.c
IMAGE_SOURCES += $(THREAD_POINTER)
$(call objects,$(THREAD_POINTER)) $(call tidied,$(THREAD_POINTER)): FILE_FLAGS = $(IMAGE_FLAGS)
$(BUILD)/tests.elf: $(call objects,$(THREAD_POINTER))
endif
