# Other people's toolchains. More rows of that matrix are the suites cpu-state, dropin and
# boot-devicetree, and the targets themselves.
BARE_METAL_TESTS += tests/build/toolchains

# $(call toolchains,TESTS OR SOAKS,NAME,LEVELS,ROWS)
define toolchains
$1 += $2
$2.run := tests/build/toolchains.sh $(BUILD)/$2 '$3' $4
endef

ifeq ($(TARGET),host)
$(eval $(call toolchains,TESTS,toolchains,0,riscv_side linux_side arm_side atomics windows debugger))
$(foreach row,riscv linux atomics more_atomics cortex_r windows, \
	$(eval $(call toolchains,SOAKS,toolchains-$(row),0 2 s,$(row))))
toolchains.timeout := 600
TOOLCHAINS := clang:clang lld:lld-link gcc-arm-none-eabi picolibc-arm-none-eabi gcc-aarch64-linux-gnu \
	gcc-riscv64-unknown-elf gdb-multiarch qemu-system-arm qemu-system-x86 ovmf
TEST_PACKAGES += $(TOOLCHAINS)
SOAK_PACKAGES += $(TOOLCHAINS) clang-19 qemu-user gcc-riscv64-linux-gnu libc6-dev-riscv64-cross \
	gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
TIDY_SOURCES += $(addprefix tests/build/toolchains/,efi.c halted.c selftest.c)
endif

# The kernel for several CPUs on Lull's own stand-ins for the atomic operations.
ifeq ($(TARGET),aarch64)
SOAKS += outline-atomics
outline.variant := SMP=1 CFLAGS=-moutline-atomics
outline-atomics.needs := $(BUILD)/with-outline/tests.elf
outline-atomics.run = $(call boot,with-outline/tests,cpu bind 0; test; cpu bind any; demo,$(call with_cpus,3))
endif
