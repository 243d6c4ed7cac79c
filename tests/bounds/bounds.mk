# Holds Lull to limits.txt, with the programs of tests/bench/ and tests/stack/.

# $(call bounds,SUITE,FILES TO BUILD)
define bounds
TESTS += bounds-$1
bounds-$1.needs := $(if $(QEMU),$(BUILD)/counting) $2
bounds-$1.run := tests/bounds/check.py $(TARGET) $(BUILD) $1
endef

ifdef $(TARGET).icount_shift
$(eval $(call bounds,pauses,$(BUILD)/latency.elf $(BUILD)/masks.elf))
$(eval $(call bounds,server,$(BUILD)/latency.elf))
endif

ifeq ($(TARGET),host)
$(eval $(call bounds,room,$(BUILD)/bench/lull))
endif
ifeq ($(TARGET)-$(CPU),host-x86_64)
$(eval $(call bounds,counts,$(BUILD)/bench/lull))
endif
ifeq ($(TARGET)-$(BOARD),cortex-m3-mps2)
$(eval $(call bounds,gap,$(BUILD)/latency.elf))
$(eval $(call bounds,malloc,$(BUILD)/malloc-lull.elf))
bench-images: $(BUILD)/malloc-lull.elf $(BUILD)/with-Os/malloc-lull.elf
endif

ifeq ($(TARGET),cortex-m3)
# The builds that limits.txt may name, beside `default`.
Os.variant := OPT=-Os
small.variant := OPT=-Os SMALL=1

# $(call bounded,SUITE,FILE) is that file in each build that the suite's rows name.
bounded = $(subst /with-default/,/,$(patsubst %,$(BUILD)/with-%/$2, \
	$(sort $(shell awk '$$1 == "$1" { print $$2 }' tests/bounds/limits.txt))))
$(eval $(call bounds,size,$(call bounded,size,sizes)))
$(eval $(call bounds,stack,$(call bounded,stack,depth.elf)))
bench-images: $(bounds-size.needs) $(bounds-stack.needs)

# Two sub-makes must not work in one folder at once.
$(BUILD)/with-Os/depth.elf: | $(BUILD)/with-Os/sizes
$(BUILD)/with-Os/malloc-lull.elf: | $(BUILD)/with-Os/depth.elf
$(BUILD)/with-small/depth.elf: | $(BUILD)/with-small/sizes
endif
