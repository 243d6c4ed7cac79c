BARE_METAL_TESTS += tests/pc

ifeq ($(TARGET),x86_64)
$(eval $(call image,high-memory,tests/pc/high_memory.c tests/kernel/test.c))
$(eval $(call image,damaged,tests/pc/damage.c))
damaged.link := -Wl,--wrap=pvh_main

TESTS += 4-gib damaged-map
4-gib.needs := $(BUILD)/high-memory.elf
4-gib.run = $(call boot,high-memory,heap=all selftest; test,-m 4G)
damaged-map.needs := $(BUILD)/damaged.elf
damaged-map.run = tests/pc/damage.sh $(call boot_with,damaged)
endif

ifeq ($(TARGET),uefi)
tests.link := -Wl,--wrap=leave_boot_services

TESTS += usb-stick
TEST_PACKAGES += $(STICK_PACKAGES)
usb-stick.needs := $(BUILD)/lull.img
usb-stick.run = $(RUNNER) -device qemu-xhci -device usb-storage,drive=stick \
	-drive if=none,id=stick,format=raw,readonly=on,file=$(BUILD)/lull.img
endif
