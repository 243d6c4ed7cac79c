# The shadow model: sanitized and optimised, for 64 and for 32 bits, and under libFuzzer.
ifeq ($(TARGET),host)
include tests/support/sim.inc
MODEL_PARTS := $(call objects,$(filter-out %/main.c %/fuzz.c,$(call sources,tests/model)))
MODEL_SEED := $(or $(SEED),1)
MODEL_OPERATIONS ?= 1000000000

$(BUILD)/model: $(call objects,tests/model/main.c) $(MODEL_PARTS) $(SIM_PARTS)
	$(Q)$(SIM_LINK) $^ -o $@
$(BUILD)/model-fuzzer: $(call objects,tests/model/fuzz.c) $(MODEL_PARTS) $(SIM_PARTS)
	$(Q)$(SIM_LINK) -fsanitize=fuzzer $^ -o $@
$(BUILD)/simulated: $(BUILD)/model

model.variant := CFLAGS=$(SIM_FLAGS)
fuzzer.variant := CC=clang OPT=-O1 CFLAGS='$(SIM_FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link'

TESTS += model model-sanitized
model.needs := $(BUILD)/with-model/model
model.run := $(BUILD)/with-model/model $(MODEL_SEED) 8000000
model-sanitized.needs := $(BUILD)/with-sim/simulated
model-sanitized.run := $(BUILD)/with-sim/model $(MODEL_SEED)0000 700000

ifeq ($(CPU),x86_64)
TESTS += model-32
model-32.needs := $(BUILD)/with-sim32/simulated
model-32.run := $(BUILD)/with-sim32/model $(MODEL_SEED)00000 700000
endif

SOAKS += model-long model-libfuzzer
model-long.needs := $(model.needs)
model-long.run := $(BUILD)/with-model/model $(MODEL_SEED)000000 $(MODEL_OPERATIONS)
model-libfuzzer.needs := $(BUILD)/with-fuzzer/model-fuzzer
model-libfuzzer.run := mkdir -p $(BUILD)/model-corpus && $(BUILD)/with-fuzzer/model-fuzzer \
	-max_total_time=$(or $(FUZZ_SECONDS),300) -max_len=20000 -len_control=0 -timeout=60 -verbosity=0 \
	-print_final_stats=1 -artifact_prefix=$(BUILD)/ $(BUILD)/model-corpus && \
	printf '1..1\nok 1 no_input_parts_the_heap_from_its_shadow\n'
SOAK_PACKAGES += clang:clang libclang-rt-dev
endif
