# The shadow model on several CPUs, and the host's threads. SEED=n runs other programs.
BARE_METAL_TESTS += tests/crowd/kernel
CROWD_SOURCES := $(sort $(wildcard tests/crowd/*.c))
CROWD_SEED := $(or $(SEED),1)
CROWD_OPERATIONS ?= 100000000

ifeq ($(TARGET),host)
$(BUILD)/crowd: $(call objects,$(CROWD_SOURCES) tests/crowd/host/main.c) $(LIB)
	$(Q)$(COMPILE) -pthread $^ -o $@

# ThreadSanitizer ignores fences. It can then only find less order than there is, never more.
crowd.variant := SMP=1
crowd-tsan.variant := SMP=1 OPT=-O1 CFLAGS='-fsanitize=thread $(if $(findstring clang,$(CC)),,-Wno-tsan)'
TEST_PACKAGES += libtsan2
SOAK_PACKAGES += libtsan2

# $(call crowd_job,NAME,VARIANT,FIRST SEED,WORLDS,OPERATIONS IN EACH)
define crowd_job
$1.needs := $(BUILD)/with-$2/crowd
$1.run := TSAN_OPTIONS=halt_on_error=1 $(BUILD)/with-$2/crowd $(CROWD_SEED)$3 $4 $5
endef

TESTS += crowd-quick crowd-tsan
$(eval $(call crowd_job,crowd-quick,crowd,0000,20,200000))
$(eval $(call crowd_job,crowd-tsan,crowd-tsan,1000,6,30000))
TESTS += crowd-regions crowd-regions-tsan
$(eval $(call crowd_job,crowd-regions,crowd,8000,4,200000))
$(eval $(call crowd_job,crowd-regions-tsan,crowd-tsan,9000,4,100000))
crowd-regions.run := REGIONS=1 $(crowd-regions.run)
crowd-regions-tsan.run := REGIONS=1 $(crowd-regions-tsan.run)
SOAKS += crowd-long crowd-long-tsan crowd-long-regions
$(eval $(call crowd_job,crowd-long-regions,crowd,7000,$(shell expr $(CROWD_OPERATIONS) / 500000),200000))
crowd-long-regions.run := REGIONS=1 $(crowd-long-regions.run)
$(eval $(call crowd_job,crowd-long,crowd,2000,$(shell expr $(CROWD_OPERATIONS) / 100000),500000))
$(eval $(call crowd_job,crowd-long-tsan,crowd-tsan,5000,$(shell expr $(CROWD_OPERATIONS) / 500000),100000))
endif

ifdef SMP_SOURCES
$(eval $(call image,crowd,$(CROWD_SOURCES) tests/crowd/kernel/command.c))
SOAKS += crowd-cpus
crowd-cpus.needs := $(BUILD)/with-smp/crowd.$(IMAGE)
crowd-cpus.run = $(subst boot.py,boot.py --timeout 14000,$(call boot,with-smp/crowd,heap=1M crowd $(CROWD_SEED)0000 $(CROWD_OPERATIONS),$(call with_cpus,4)))
SOAKS += crowd-cpus-regions
crowd-cpus-regions.needs := $(crowd-cpus.needs)
crowd-cpus-regions.run = $(subst boot.py,boot.py --timeout 14000,$(call boot,with-smp/crowd,heap=1M crowd $(CROWD_SEED)0000 $(shell expr $(CROWD_OPERATIONS) / 100) regions,$(call with_cpus,4)))
endif
