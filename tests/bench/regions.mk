# A kernel that counts the instructions that regions take. It boots as those of latency.mk do.
BARE_METAL_TESTS += tests/bench/regions
HELP += 'regions-bench CMD=c|boot the kernel that measures regions; see docs/figures.md'

ifeq ($(TARGET)$(SMP),x86_64)
$(eval $(call image,regions,$(wildcard tests/bench/regions/*.c)))
bench-images: $(BUILD)/regions.elf
.PHONY: regions-bench
regions-bench: $(BUILD)/regions.elf
	$(Q)$(call boot,regions,$(value CMD),$(COUNTING))

# This checks the workload's data, and none of the figures.
TESTS += regions-streams
regions-streams.needs := $(BUILD)/regions.elf
regions-streams.run = $(call boot,regions,heap=4M renewed movable,$(COUNTING))
endif
