# In Lull's checkout: make install TARGET=riscv32 PREFIX=p
# Here:               PKG_CONFIG_PATH=p/lib/pkgconfig make run

CC := riscv64-unknown-elf-gcc
CFLAGS := -march=rv32imac -misa-spec=2.2 -mabi=ilp32 -mcmodel=medany -ffreestanding -O2 -Wall -Wextra
SOURCES := start.S kernel.c port.c main.c

kernel.elf: $(SOURCES) kernel.h kernel.ld
	$(CC) $(CFLAGS) -nostdlib -T kernel.ld -Wl,--gc-sections,--no-warn-rwx-segments $(SOURCES) \
		$$(pkg-config --cflags --libs lull) -o $@

.PHONY: run
run: kernel.elf
	timeout --foreground 100 qemu-system-riscv32 -M virt -bios none -accel tcg -nic none \
		-display none -monitor none -serial stdio -kernel $< </dev/null
