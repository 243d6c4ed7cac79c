# The shadow model on several CPUs, and the host's threads. SEED=n runs other programs.
BARE_METAL_TESTS += tests/smp-model/kernel
SMP_MODEL_SOURCES := $(sort $(wildcard tests/smp-model/*.c))
SMP_MODEL_SEED := $(or $(SEED),1)
SMP_MODEL_OPERATIONS ?= $(or $(CROWD_OPERATIONS),100000000)

ifeq ($(TARGET),host)
$(BUILD)/smp-model: $(call objects,$(SMP_MODEL_SOURCES) tests/smp-model/host/main.c) $(LIB)
	$(Q)$(COMPILE) -pthread $^ -o $@

# ThreadSanitizer ignores fences. It can then only find less order than there is, never more.
smp-tsan.variant := SMP=1 OPT=-O1 CFLAGS='-fsanitize=thread $(if $(findstring clang,$(CC)),,-Wno-tsan)'
TEST_PACKAGES += libtsan2
SOAK_PACKAGES += libtsan2

# $(call smp_model_job,NAME,VARIANT,FIRST SEED,WORLDS,OPERATIONS IN EACH)
define smp_model_job
$1.needs := $(BUILD)/with-$2/smp-model
$1.run := TSAN_OPTIONS=halt_on_error=1 $(BUILD)/with-$2/smp-model $(SMP_MODEL_SEED)$3 $4 $5
endef

TESTS += smp-model-quick smp-model-tsan
$(eval $(call smp_model_job,smp-model-quick,smp,0000,20,200000))
$(eval $(call smp_model_job,smp-model-tsan,smp-tsan,1000,6,30000))
TESTS += smp-model-regions smp-model-regions-tsan
$(eval $(call smp_model_job,smp-model-regions,smp,8000,4,200000))
$(eval $(call smp_model_job,smp-model-regions-tsan,smp-tsan,9000,4,100000))
smp-model-regions.run := REGIONS=1 $(smp-model-regions.run)
smp-model-regions-tsan.run := REGIONS=1 $(smp-model-regions-tsan.run)
SOAKS += smp-model-long smp-model-long-tsan smp-model-long-regions
$(eval $(call smp_model_job,smp-model-long-regions,smp,7000,$(shell expr $(SMP_MODEL_OPERATIONS) / 500000),200000))
smp-model-long-regions.run := REGIONS=1 $(smp-model-long-regions.run)
$(eval $(call smp_model_job,smp-model-long,smp,2000,$(shell expr $(SMP_MODEL_OPERATIONS) / 100000),500000))
$(eval $(call smp_model_job,smp-model-long-tsan,smp-tsan,5000,$(shell expr $(SMP_MODEL_OPERATIONS) / 500000),100000))
smp-model-long.timeout := $(LONGEST_SOAK)
endif

ifdef SMP_SOURCES
$(eval $(call image,smp-model,$(SMP_MODEL_SOURCES) tests/smp-model/kernel/command.c))
SOAKS += smp-model-cpus
smp-model-cpus.needs := $(BUILD)/with-smp/smp-model.$(IMAGE)
smp-model-cpus.run = $(subst boot.py,boot.py --timeout 14000,$(call boot,with-smp/smp-model,heap=1M model $(SMP_MODEL_SEED)0000 $(SMP_MODEL_OPERATIONS),$(call with_cpus,4)))
smp-model-cpus.timeout := $(LONGEST_SOAK)
SOAKS += smp-model-cpus-regions
smp-model-cpus-regions.needs := $(smp-model-cpus.needs)
smp-model-cpus-regions.run = $(subst boot.py,boot.py --timeout 14000,$(call boot,with-smp/smp-model,heap=1M model $(SMP_MODEL_SEED)0000 $(shell expr $(SMP_MODEL_OPERATIONS) / 100) regions,$(call with_cpus,4)))
endif
