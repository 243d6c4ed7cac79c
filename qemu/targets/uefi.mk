# A GNU-EFI application under OVMF.
CPU := x86_64
CLANG_TARGET := x86_64-none-elf
CPU_FLAGS := -mno-red-zone -mgeneral-regs-only -fpie -DLULL_X86_64_MS_ABI
PACKAGES := gcc:gcc qemu-system-x86:qemu-system-x86_64 gnu-efi ovmf python3:python3

BOARD_SOURCES := $(call sources,arch/x86_64/kernel boot/pc boot/uefi) boot/common/string.c
KERNEL_FLAGS := -isystem /usr/include/efi -isystem /usr/include/efi/x86_64 -DGNU_EFI_USE_MS_ABI
# The start-up code relocates the image, and firmware may have made its code read-only by then.
LINK_FLAGS := -nostdlib -static-pie -Wl,--build-id=none,-z,norelro,-z,noexecstack,-z,text \
	-T linker/uefi.ld
LINK_LIBS := /usr/lib/crt0-efi-x86_64.o -lgnuefi -lgcc
IMAGE := efi

QEMU := qemu-system-x86_64 -m 128M -device isa-debug-exit,iobase=0xf4,iosize=4 \
	-bios /usr/share/ovmf/OVMF.fd
QEMU_PASS := 33
SLOW_BOOT := yes

PE_SECTIONS := .text .reloc .rodata kernel_commands .data .bss .stack .dynamic .rela.dyn
$(BUILD)/%.efi: $(BUILD)/%.elf tools/mark_nx.py
	$(Q)objcopy $(PE_SECTIONS:%=-j %) --strip-all --target efi-app-x86_64 $< $@
	$(Q)tools/mark_nx.py $@

# A disk with one FAT partition, from which firmware boots this path without being told.
STICK_PACKAGES := mtools:mformat fdisk
$(BUILD)/lull.img: $(BUILD)/kernel.efi
	$(Q)rm -f $@ && truncate -s 17M $@
	$(Q)echo 'start=1MiB, type=ef, bootable' | /sbin/sfdisk -q $@
	$(Q)mformat -i $@@@1M -T 32768 -h 64 -s 32 -H 2048 -v LULL ::
	$(Q)mmd -i $@@@1M ::EFI ::EFI/BOOT
	$(Q)mcopy -i $@@@1M $< ::EFI/BOOT/BOOTX64.EFI

.PHONY: stick
stick:
	@qemu/install-packages.sh $(PACKAGES) $(STICK_PACKAGES)
	@$(MAKE) $(BUILD)/lull.img
