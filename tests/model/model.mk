# The shadow model, on each kind of build and under libFuzzer. SEED=n runs other programs.
ifeq ($(TARGET),host)
include tests/support/sim.inc
MODEL_PARTS := $(call objects,$(filter-out %/main.c %/fuzz.c,$(call sources,tests/model)))
MODEL_SPY := -Wl,--wrap=lull_collection_update
MODEL_SEED := $(or $(SEED),1)
MODEL_OPERATIONS ?= 1000000000
MODEL_SHARE := $(shell expr $(MODEL_OPERATIONS) / 20)

$(BUILD)/model: $(call objects,tests/model/main.c) $(MODEL_PARTS) $(SIM_PARTS)
	$(Q)$(SIM_LINK) $(MODEL_SPY) $^ -o $@
$(BUILD)/model-fuzzer: $(call objects,tests/model/fuzz.c) $(MODEL_PARTS) $(SIM_PARTS)
	$(Q)$(SIM_LINK) $(MODEL_SPY) -fsanitize=fuzzer $^ -o $@

model.variant := CFLAGS=$(SIM_FLAGS)
model-Os.variant := $(model.variant) OPT=-Os $(if $(filter x86_64,$(CPU)),HOST_CPU=i386)
fuzzer.variant := CC=clang OPT=-O1 CFLAGS='$(SIM_FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link'

# $(call model_job,NAME,VARIANT,FILE TO BUILD,FIRST SEED,OPERATIONS)
define model_job
$1.needs := $(BUILD)/with-$2/$3
$1.run := $(BUILD)/with-$2/model $(MODEL_SEED)$4 $5
endef

TESTS += model model-Os model-sanitized
$(eval $(call model_job,model,stepped,model,0000000,6000000))
$(eval $(call model_job,model-Os,model-Os,model,1000000,1500000))
$(eval $(call model_job,model-sanitized,sim,model,3000000,500000))

TESTS += model-regions
$(eval $(call model_job,model-regions,stepped,model,2000000,3000000))
model-regions.run := REGIONS=1 $(model-regions.run)

TESTS += model-progress
SOAKS += model-progress-long model-progress-long-Os
$(eval $(call model_job,model-progress,stepped,model,9000000,1000000))
$(eval $(call model_job,model-progress-long,model,model,9100000,$(MODEL_SHARE)))
$(eval $(call model_job,model-progress-long-Os,model-Os,model,9500000,$(MODEL_SHARE)))
$(foreach job,progress progress-long progress-long-Os,$(eval model-$(job).run := MODEST=1 $(model-$(job).run)))

# In this program a handler reads a weak handle while its target is being freed.
TESTS += model-weak-free
model-weak-free.needs := $(BUILD)/with-stepped/model
model-weak-free.run := $(BUILD)/with-stepped/model 14003019 0

SOAKS += model-long model-long-Os model-long-sanitized model-libfuzzer
$(eval $(call model_job,model-long,model,model,4000000,$(MODEL_OPERATIONS)))
$(eval $(call model_job,model-long-Os,model-Os,model,5000000,$(MODEL_SHARE)))
$(eval $(call model_job,model-long-sanitized,sim,model,7000000,$(MODEL_SHARE)))
model-long.timeout := $(LONGEST_SOAK)

ifeq ($(CPU),x86_64)
TESTS += model-32
$(eval $(call model_job,model-32,sim32,model,8000000,500000))
endif

model-libfuzzer.needs := $(BUILD)/with-fuzzer/model-fuzzer
model-libfuzzer.run := mkdir -p $(BUILD)/model-corpus && $(BUILD)/with-fuzzer/model-fuzzer \
	-max_total_time=$(or $(FUZZ_SECONDS),300) -max_len=20000 -len_control=0 -timeout=60 \
	-verbosity=0 -print_final_stats=1 -artifact_prefix=$(BUILD)/ $(BUILD)/model-corpus && \
	printf '1..1\nok 1 no_input_parts_the_heap_from_its_shadow\n'
SOAK_PACKAGES += clang:clang libclang-rt-dev
endif
