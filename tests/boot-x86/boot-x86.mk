BARE_METAL_TESTS += tests/boot-x86

ifeq ($(TARGET),x86_64)
$(eval $(call image,high-memory,tests/boot-x86/high_memory.c tests/kernel/test.c))
$(eval $(call image,damaged,tests/boot-x86/damage.c tests/boot-x86/handover.c))
damaged.link := -Wl,--wrap=pvh_main

TESTS += boot-4-gib boot-damaged-map boot-microvm
boot-4-gib.needs := $(BUILD)/high-memory.elf
boot-4-gib.run = $(call boot,high-memory,heap=all selftest; test,-m 4G)
boot-damaged-map.needs := $(BUILD)/damaged.elf
boot-damaged-map.run = tests/boot-x86/damage.sh $(call boot_with,damaged)

# It has no port for the speaker, and lists its CPUs only in an XSDT.
boot-microvm.needs := $(BUILD)/with-smp/kernel.elf
boot-microvm.run = $(call boot,with-smp/kernel,selftest; cpu bind 1,-M microvm $(call with_cpus,2))

SOAKS += boot-refusals
boot-refusals.needs := $(BUILD)/damaged.elf $(BUILD)/with-smp/damaged.elf
boot-refusals.run = tests/boot-x86/refusals.sh $(BUILD) $(RUNNER)
endif

ifeq ($(TARGET),uefi)
tests.link := -Wl,--wrap=leave_boot_services,--wrap=memory_map_check

TESTS += boot-nx
boot-nx.needs := $(BUILD)/kernel.efi
boot-nx.run := tests/boot-x86/nx.sh $(BUILD)/kernel.efi

TESTS += boot-usb-stick
TEST_PACKAGES += $(STICK_PACKAGES)
boot-usb-stick.needs := $(BUILD)/lull.img
boot-usb-stick.run = $(RUNNER) -device qemu-xhci -device usb-storage,drive=stick \
	-drive if=none,id=stick,format=raw,readonly=on,file=$(BUILD)/lull.img
endif
