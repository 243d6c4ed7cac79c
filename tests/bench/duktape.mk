# Unchanged Duktape in strict mode; see duktape/main.c. Each program is named for what the plugin has
# compiled: `plain` for nothing, `barriered` for all, and `forgotten` for all but Duktape.
DUKTAPE := /usr/share/duktape
DUKTAPE_MAIN := tests/bench/duktape/main.c

ifeq ($(TARGET)-$(CPU),host-x86_64)
duktape.flags := -O2 -Igc/compat/include
duktape.parts := $(BUILD)/liblull-gc.a $(LIB)
$(call tidied,$(DUKTAPE_MAIN)): FILE_FLAGS = -Igc/compat/include
endif
ifeq ($(TARGET)-$(BOARD),cortex-m3-mps2)
duktape.flags := -Oz $(CLANG) $(CPU_FLAGS) $(TIDY_FLAGS) -Iarch/include -Iarch
duktape.parts := $(call objects,boot/mps2/machine.c) $(BUILD)/liblull-malloc.a $(LIB)
duktape.link := $(CPU_FLAGS) --specs=picolibc.specs --oslib=semihost --crt0=semihost \
	-T tests/bench/duktape/board.ld -Wl,-u,malloc,-z,noexecstack linker/lull-picolibc.ld
endif

ifdef duktape.flags
DUKTAPES := $(patsubst %,$(BUILD)/duktape/%.elf,plain barriered forgotten)
compile_duktape = $(PLUGIN_CLANG) $(duktape.flags) $(CLANG_IN_SIGHT) -I$(DUKTAPE) -Igc/include

$(BUILD)/duktape/plain.o: $(DUKTAPE)/duktape.c
$(BUILD)/duktape/barriered.o: $(DUKTAPE)/duktape.c $(PLUGIN)
$(BUILD)/duktape/plain-main.o: $(DUKTAPE_MAIN) tests/bench/duktape/meter.h
$(BUILD)/duktape/barriered-main.o: $(DUKTAPE_MAIN) tests/bench/duktape/meter.h $(PLUGIN)
$(BUILD)/duktape/%.o:
	@mkdir -p $(@D)
	$(Q)$(compile_duktape) $(addprefix -fplugin=,$(filter %.so,$^)) -c $(filter %.c,$^) -o $@

$(BUILD)/duktape/plain.elf: $(BUILD)/duktape/plain.o $(BUILD)/duktape/plain-main.o
$(BUILD)/duktape/barriered.elf: $(BUILD)/duktape/barriered.o $(BUILD)/duktape/barriered-main.o
$(BUILD)/duktape/forgotten.elf: $(BUILD)/duktape/plain.o $(BUILD)/duktape/barriered-main.o
$(DUKTAPES): $(duktape.parts)
	$(Q)$(CC) $(duktape.link) -Wl,--wrap=lull_context_visit $(filter-out $(duktape.parts),$^) \
		$(duktape.parts) -lm -o $@

HELP += 'duktape-bench TARGET=t|count what the plugin costs Duktape, on cortex-m3 or the host'
.PHONY: duktape-bench
duktape-bench: $(DUKTAPES) $(if $(QEMU),$(BUILD)/counting)
	$(Q)$(bounds-duktape.run)

bench-images: $(DUKTAPES)
BENCH_PACKAGES += $(PLUGIN_PACKAGES)
SOAK_PACKAGES += $(PLUGIN_PACKAGES) duktape-dev valgrind:valgrind
SOAKS += bounds-duktape
bounds-duktape.needs := $(DUKTAPES) $(if $(QEMU),$(BUILD)/counting)
bounds-duktape.run := tests/bounds/check.py $(TARGET) $(BUILD) duktape
endif
