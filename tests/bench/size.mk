BARE_METAL_TESTS += tests/bench/size

ifeq ($(TARGET),cortex-m3)
TIDY_SOURCES += tests/bench/size/main.c
least-code.variant := OPT=-Os
bench-images: $(BUILD)/with-least-code/size.map

$(BUILD)/size.map: $(call objects,tests/bench/size/main.c) $(LIB)
	$(Q)$(COMPILE) -Llinker $(LINK_FLAGS) -Wl,--gc-sections,-Map=$@ $^ -o $(@:.map=.elf)
endif
