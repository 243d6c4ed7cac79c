# CPUS=n gives the machine n CPUs, which QEMU runs on a thread each. More than one implies SMP=1.

SMP_TARGETS = $(basename $(notdir $(shell grep -l '^SMP_SOURCES' qemu/targets/*.mk)))
smp.variant := SMP=1 SYMBOLS=$(SYMBOLS) # CPUS=n builds in the same folder

ifneq ($(words $(CPUS)) $(filter 1 2 3 4 5 6 7 8,$(CPUS)),1 $(CPUS))
$(error CPUS must be a number from 1 to 8, and is '$(CPUS)')
endif

ifneq ($(CPUS),1)
ifneq ($(filter SMP,$(TURNED_OFF)),)
$(error CPUS=$(CPUS) needs SMP, which was turned off)
endif
override SMP := 1
ifneq ($(filter test,$(MAKECMDGOALS)),)
$(error the tests choose their own numbers of CPUs; try make test ONLY=cpus)
endif
endif

WANTS_SMP_KERNEL := $(filter-out 1,$(CPUS)) \
	$(and $(QEMU),$(filter 1,$(SMP)),$(filter run shell kernel trace debug,$(MAKECMDGOALS)))
ifneq ($(and $(strip $(WANTS_SMP_KERNEL)),$(if $(SMP_SOURCES),,refused)),)
$(error $(TARGET) has no kernel for several CPUs; these have: $(SMP_TARGETS))
endif

# $(call with_cpus,N) is QEMU's options for that.
HOST_THREADS := -accel tcg,thread=multi
with_cpus = -smp $1 $(HOST_THREADS)
ifneq ($(CPUS),1)
QEMU += $(call with_cpus,$(CPUS))
endif
