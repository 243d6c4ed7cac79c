# In Lull's checkout: make dist DIST=<this folder>/lull
# Here:               make run

OPT ?= -Os
CFLAGS := $(OPT) -Wall -Wextra -ffreestanding -fpie -fshort-wchar -mno-red-zone -fno-stack-protector \
	-fdata-sections -DGNU_EFI_USE_MS_ABI -isystem /usr/include/efi -isystem /usr/include/efi/x86_64 -Ilull

app.efi: app.so
	objcopy -j .text -j .data -j .dynamic -j .dynsym -j '.rela*' -j .reloc --target efi-app-x86_64 $< $@

# GNU-EFI's script leaves .bss.* out of the image. -fdata-sections makes those, and so does C++.
app.ld: /usr/lib/elf_x86_64_efi.lds
	sed 's/\*(\.bss)/*(.bss .bss.* .noinit)/' $< >$@

app.so: main.o lull/lull.o app.ld
	ld -shared -Bsymbolic -z nocombreloc -z noexecstack --no-undefined -T app.ld \
		/usr/lib/crt0-efi-x86_64.o $(filter %.o,$^) -L/usr/lib -lefi -lgnuefi -o $@

.PHONY: run
run: app.efi
	timeout --foreground 200 qemu-system-x86_64 -bios /usr/share/ovmf/OVMF.fd -accel tcg -nic none \
		-display none -monitor none -serial stdio -no-reboot -kernel $< </dev/null
