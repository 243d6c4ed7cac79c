# A kernel that counts the instructions that regions take. It boots as those of latency.mk do.
BARE_METAL_TESTS += tests/bench/regions
HELP += 'regions-bench CMD=c|boot the kernel that measures regions; see docs/figures.md'

ifeq ($(TARGET)$(SMP),x86_64)
$(eval $(call image,regions,$(wildcard tests/bench/regions/*.c)))
$(eval $(call image,snapshot,tests/bench/regions/meter.c $(wildcard tests/bench/regions/snapshot/*.c)))
snapshot.link := -Wl,--wrap=meter_start,--wrap=lull_threads_scan
bench-images: $(BUILD)/regions.elf $(BUILD)/snapshot.elf
.PHONY: regions-bench
regions-bench: $(BUILD)/regions.elf
	$(Q)$(call boot,regions,$(value CMD),$(COUNTING))

# These check the workloads' data, and none of the figures.
TESTS += regions-streams regions-snapshot
regions-snapshot.needs := $(BUILD)/snapshot.elf
regions-snapshot.run = $(call boot,snapshot,heap=2M shuffled strict,$(COUNTING))
regions-streams.needs := $(BUILD)/regions.elf
regions-streams.run = $(call boot,regions,heap=4M renewed movable,$(COUNTING))
endif
