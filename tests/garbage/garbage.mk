# The suite `compilers` links cases.c with the library, each built in the same way, and runs that.
# It gives GARBAGE_LINK those two and an output, and GARBAGE_RUN the result.
BARE_METAL_TESTS += tests/garbage/kernel

ifeq ($(TARGET),host)
GARBAGE_MAIN := tests/garbage/main.c
GARBAGE_LINK = $(COMPILE) -pthread
else ifeq ($(CPU),cortex-m)
GARBAGE_MAIN := tests/garbage/main.c
$(call objects,$(GARBAGE_MAIN)) $(call tidied,$(GARBAGE_MAIN)): FILE_FLAGS = $(KERNEL_FLAGS)
GARBAGE_LINK = $(COMPILE) --specs=picolibc.specs --oslib=semihost --crt0=hosted \
	-Wl,--defsym=__flash=$(FLASH),--defsym=__flash_size=256K,--defsym=__ram_size=16K,--defsym=__stack_size=4K \
	-Wl,--gc-sections,-z,noexecstack linker/lull-picolibc.ld
GARBAGE_RUN = $(RUNNER) -kernel
else ifneq ($(and $(QEMU),$(filter elf,$(IMAGE))),)
GARBAGE_MAIN := tests/garbage/kernel/command.c
GARBAGE_KERNEL := $(KERNEL_SOURCES)
GARBAGE_LIBS := $(LINK_LIBS)
$(call objects,$(GARBAGE_MAIN)) $(call tidied,$(GARBAGE_MAIN)): FILE_FLAGS = $(IMAGE_FLAGS)
GARBAGE_LINK = $(COMPILER) $(CPU_FLAGS) -Llinker -Wl,--gc-sections $(LINK_FLAGS)
GARBAGE_RUN = $(RUNNER) -append 'heap=256K garbage' -kernel
endif

ifdef GARBAGE_MAIN
TIDY_SOURCES += $(GARBAGE_MAIN) tests/garbage/cases.c
GARBAGE_PARTS := $(call objects,$(GARBAGE_MAIN) $(GARBAGE_KERNEL))
compilers.needs := $(GARBAGE_PARTS)
compilers-all.needs := $(GARBAGE_PARTS)
GARBAGE = LINK=$(call quote,$(GARBAGE_LINK) $(GARBAGE_PARTS) $(GARBAGE_LIBS)) RUN=$(call quote,$(GARBAGE_RUN))

# The default build, which no way stands for.
$(BUILD)/garbage.elf: $(GARBAGE_PARTS) $(call objects,tests/garbage/cases.c) $(LIB)
	$(Q)$(GARBAGE_LINK) $^ $(GARBAGE_LIBS) -o $@
TESTS += garbage
garbage.needs := $(BUILD)/garbage.elf
garbage.run = $(GARBAGE_RUN) $(BUILD)/garbage.elf
endif
