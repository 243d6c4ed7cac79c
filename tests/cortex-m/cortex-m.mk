BARE_METAL_TESTS += tests/cortex-m

ifeq ($(CPU),cortex-m)

# Linked as a user would: picolibc's own script and start-up code, and one more input file.
SUPERLOOP := tests/cortex-m/superloop.c
TIDY_SOURCES += $(SUPERLOOP)
$(call objects,$(SUPERLOOP)) $(call tidied,$(SUPERLOOP)): FILE_FLAGS = $(KERNEL_FLAGS)
$(BUILD)/superloop.elf: $(call objects,$(SUPERLOOP)) $(LIB) linker/lull-picolibc.ld
	$(Q)$(COMPILE) --specs=picolibc.specs --oslib=semihost --crt0=semihost \
		-Wl,--defsym=__flash=$(FLASH),--defsym=__flash_size=256K,--defsym=__ram_size=16K $^ -o $@
TESTS += superloop
superloop.needs := $(BUILD)/superloop.elf
superloop.run = $(call boot,superloop)

TESTS += fault-report systick
fault-report.needs := $(BUILD)/tests.elf
fault-report.run = tests/cortex-m/faults.sh $(call boot_with,tests)
systick.needs := $(BUILD)/tests.elf
systick.run = $(call boot,tests,systick,-icount shift=0)

endif

ifeq ($(TARGET)-$(BOARD),cortex-m3-mps2)
64k.variant := BOARD=lm3s6965 LIB=$(LIB)
64k.after := $(LIB)
TESTS += ram-64k
ram-64k.needs := $(BUILD)/with-64k/tests.elf
ram-64k.run = $(call boot,with-64k/tests,selftest; demo; test,-M $(lm3s6965.machine))
TESTS += regions-64k
regions-64k.needs := $(ram-64k.needs)
regions-64k.run = tests/shell/regions.sh heap=all $(subst $(mps2.machine),$(lm3s6965.machine),$(call boot_with,with-64k/tests))
endif

# As firmware for so small a chip is usually built.
ifeq ($(TARGET),cortex-m0)
$(eval $(call rebuilt,lto-Os,OPT=-Os CFLAGS=-flto=auto))
endif
