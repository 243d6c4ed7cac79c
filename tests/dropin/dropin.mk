# Lull as other people's builds meet it. The scripts build outside the checkout.
BARE_METAL_TESTS += tests/dropin

# $(call outside,JOB,SCRIPT,ARGUMENTS)
define outside
TESTS += $1
$1.needs := $(INSTALLED)
$1.run := tests/dropin/$2.sh $(TARGET) $(BUILD) $3
$1.timeout := 600
endef
example = $(eval $(call outside,example-$1,example,$1))
TEST_PACKAGES += pkgconf:pkg-config

ifeq ($(TARGET),host)
$(eval $(call outside,integration,integration))
$(eval $(call outside,integration-smp,integration_smp))
SOAKS += example-duktape
example-duktape.needs := $(INSTALLED) $(PLUGIN)
example-duktape.run := tests/dropin/example.sh $(TARGET) $(BUILD) duktape
integration-smp.needs := $(INSTALLED:$(BUILD)/%=$(BUILD)/with-smp/%)
TEST_PACKAGES += cmake:cmake g++:g++ clang:clang libgc-dev lib32gcc-12-dev libc6-dev-i386
TIDY_SOURCES += tests/dropin/boehm.c tests/dropin/boehm_threads.c tests/dropin/first.c
$(call tidied,tests/dropin/boehm_threads.c): FILE_FLAGS = -Igc/compat/include -Iports/linux/include -DLULL_SMP
$(call tidied,tests/dropin/boehm.c): FILE_FLAGS = -Igc/compat/include
endif

ifeq ($(TARGET)-$(BOARD),cortex-m3-mps2)
$(eval $(call outside,malloc,malloc,$(QEMU)))
$(foreach name,superloop cxx duktape,$(call example,$(name)))
example-duktape.needs += $(PLUGIN)
TEST_PACKAGES += cmake:cmake git:git duktape-dev libnewlib-arm-none-eabi
FIRMWARE := $(addprefix tests/dropin/,banks.c bare_boehm.c family.c indirect.c interrupts.c late_call.c leaky.c \
	newlib_start.c)
TIDY_SOURCES += $(FIRMWARE)
$(call tidied,$(FIRMWARE)): FILE_FLAGS = $(KERNEL_FLAGS) -Igc/compat/include
endif

ifeq ($(TARGET),riscv32)
$(call example,hobby-kernel)
endif
ifeq ($(TARGET),uefi)
$(call example,efi)
endif

# The test kernel on the single file, which comes first and so leaves the archive unused. The
# examples and integration cover the other CPUs.
ifneq ($(filter aarch64 armv7a cortex-m33 riscv32 riscv32e,$(TARGET)),)
$(BUILD)/dist/lull.obj: $(LIB) $(wildcard arch/any/*) tools/amalgamate.py
	$(Q)$(MAKE) dist DIST=$(@D)
	$(Q)$(COMPILER) $(ENVIRONMENT) $(CPU_FLAGS) -Werror -Wall -Wextra -I$(@D) -c $(@D)/lull.c -o $@
$(eval $(call image,single-file))
single-file.link := $(BUILD)/dist/lull.obj
$(BUILD)/single-file.elf: $(single-file.link)
TESTS += single-file
single-file.needs := $(BUILD)/single-file.elf
single-file.run = $(call boot,single-file,selftest)
endif
