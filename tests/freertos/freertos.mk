# The port for FreeRTOS, on a double of that kernel.
BARE_METAL_TESTS += tests/freertos tests/docs/freertos

ifeq ($(TARGET)-$(BOARD),cortex-m3-mps2)
FREERTOS_KERNEL := ports/freertos/lull-freertos.c tests/freertos/double/kernel.c tests/freertos/board.c
FREERTOS_SCENES := $(addprefix tests/freertos/,main.c heap.c tasks.c hold.c passages.c)
FREERTOS_SAMPLE := tests/docs/freertos/first.c
FREERTOS_SOURCES := $(FREERTOS_KERNEL) $(FREERTOS_SCENES) $(FREERTOS_SAMPLE)
FREERTOS_CUT := $(BUILD)/freertos-samples
FREERTOS_FLAGS := $(KERNEL_FLAGS) -Itests/freertos -Itests/freertos/double -Iports/freertos/include \
	-iquote $(FREERTOS_CUT)
FREERTOS_TIME := -icount shift=4,sleep=off

$(FREERTOS_CUT)/cut: tests/docs/samples.py docs/freertos.md $(FREERTOS_SAMPLE)
	$(Q)rm -rf $(@D) && $< $(@D) docs/freertos.md && touch $@
$(call objects,$(FREERTOS_SAMPLE)) $(call tidied,$(FREERTOS_SAMPLE)): $(FREERTOS_CUT)/cut

TIDY_SOURCES += $(FREERTOS_SOURCES)
$(call objects,$(FREERTOS_SOURCES)) $(call tidied,$(FREERTOS_SOURCES)): FILE_FLAGS = $(FREERTOS_FLAGS)
$(BUILD)/freertos.elf: $(call objects,$(FREERTOS_SCENES))
$(BUILD)/freertos-first.elf: $(call objects,$(FREERTOS_SAMPLE))
$(BUILD)/freertos.elf $(BUILD)/freertos-first.elf: $(call objects,$(FREERTOS_KERNEL)) $(LIB)
	$(Q)$(COMPILE) -Llinker $(LINK_FLAGS) -Wl,--gc-sections $(filter %.o,$^) $(LIB) -o $@

TESTS += freertos freertos-first freertos-refusals
freertos.needs := $(BUILD)/freertos.elf
freertos.run = $(call boot,freertos) $(FREERTOS_TIME)
freertos-first.needs := $(BUILD)/freertos-first.elf
freertos-first.run = $(call boot,freertos-first) $(FREERTOS_TIME)
freertos-refusals.run = tests/freertos/refusals.sh $(COMPILE) $(FREERTOS_FLAGS)

SOAKS += freertos-builds
SOAK_PACKAGES += cmake:cmake
freertos-builds.needs := $(FREERTOS_CUT)/cut
freertos-builds.run = tests/freertos/builds.sh $(FREERTOS_CUT) $(RUNNER) $(FREERTOS_TIME)
endif
