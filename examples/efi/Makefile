# In Lull's checkout: make dist DIST=<this folder>/lull
# Here:               make run
#
# GNU-EFI's linker script loses the sections that -fdata-sections makes, so leave that option out.

OPT ?= -Os
CFLAGS := $(OPT) -Wall -Wextra -ffreestanding -fpie -fshort-wchar -mno-red-zone -fno-stack-protector \
	-DGNU_EFI_USE_MS_ABI -isystem /usr/include/efi -isystem /usr/include/efi/x86_64 -Ilull

app.efi: app.so
	objcopy -j .text -j .data -j .dynamic -j .dynsym -j '.rela*' -j .reloc --target efi-app-x86_64 $< $@

app.so: main.o lull/lull.o
	ld -shared -Bsymbolic -z nocombreloc -z noexecstack --no-undefined -T /usr/lib/elf_x86_64_efi.lds \
		/usr/lib/crt0-efi-x86_64.o $^ -L/usr/lib -lefi -lgnuefi -o $@

.PHONY: run
run: app.efi
	timeout --foreground 200 qemu-system-x86_64 -bios /usr/share/ovmf/OVMF.fd -accel tcg -nic none \
		-display none -monitor none -serial stdio -no-reboot -kernel $< </dev/null
