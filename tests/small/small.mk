# The small plan. Its limits are in tests/bounds/. The jobs share few builds, to be quick.
BARE_METAL_TESTS += tests/small/firmware
SMALL_SWEEP := $(call sources,tests/small/preempt)

# It needs neither libc nor libgcc. The Cortex-M0 is the likeliest to want one.
small_matrix = SMALL=1 $(subst $(BUILD),$(BUILD)/small,$(matrix))
TESTS += $(if $(filter cortex-m0,$(TARGET)),small-compilers)
SOAKS += small-compilers-all
small-compilers.run = $(small_matrix) single-file.a clang-O0 $(CROSS)gcc-O2
small-compilers-all.run = $(small_matrix) liblull.a $(ALL_WAYS)

ifeq ($(TARGET),host)
include tests/support/sim.inc
TIDY_SOURCES += $(SMALL_SOURCES)
$(call tidied,$(SMALL_SOURCES)): FILE_FLAGS = $(LIB_FLAGS)
$(call objects,$(SMALL_SWEEP)) $(call tidied,$(SMALL_SWEEP)): FILE_FLAGS = -Ikernel

# The linker drops the shared test code that calls what this plan lacks.
SMALL_LINK = $(SIM_LINK) -Wl,--gc-sections,--wrap=lull_small_drain,--wrap=lull_small_block_end
SMALL_UNIT := $(call sources,tests/small/unit) $(addprefix tests/unit/,main.c fixtures.c selftest.c \
	no_spare_byte.c)
SMALL_MODEL := $(addprefix tests/model/,audit.c choice.c main.c place.c program.c shadow.c \
	$(patsubst %,features/%.c,banks collector exhaustion handlers misuse objects pointers roots \
	threads)) tests/small/model/feature.c
$(BUILD)/small-unit: $(call objects,$(SMALL_UNIT)) $(SIM_PARTS)
	$(Q)$(SMALL_LINK) $^ -o $@
$(BUILD)/small-model: $(call objects,$(SMALL_MODEL)) $(SIM_PARTS)
	$(Q)$(SMALL_LINK) -Wl,--wrap=lull_small_scan $^ -o $@
.PHONY: $(BUILD)/small-programs
$(BUILD)/small-programs: $(BUILD)/small-unit $(BUILD)/small-model
	@:

# $(call small_job,TESTS OR SOAKS,NAME,VARIANT,COMMAND)
define small_job
$1 += $2
$2.needs := $(BUILD)/with-$3/small-programs
$2.run := $(BUILD)/with-$3/$4
endef

small-sim.variant := SMALL=1 OPT=-O1 CFLAGS='$(SIM_FLAGS) $(SANITIZE)'
$(eval $(call small_job,TESTS,small-unit,small-sim,small-unit $(UNIT)))
$(eval $(call small_job,TESTS,small-model,small-sim,small-model $(or $(SEED),1)0000000 200000))
$(eval $(call small_job,SOAKS,small-model-long,small-sim,small-model $(or $(SEED),1)2000000 10000000))

TESTS += small-builds
small-builds.run := tests/small/builds.sh $(BUILD)/small-builds
TEST_PACKAGES += cmake:cmake pkgconf:pkg-config

ifeq ($(CPU),x86_64)
small-32.variant := SMALL=1 OPT=-Os HOST_CPU=i386 CFLAGS=$(SIM_FLAGS)
$(eval $(call small_job,TESTS,small-unit-32,small-32,small-unit $(UNIT)))
$(eval $(call small_job,TESTS,small-model-32,small-32,small-model $(or $(SEED),1)1000000 1000000))
$(eval $(call small_job,SOAKS,small-model-long-32,small-32,small-model $(or $(SEED),1)3000000 40000000))

$(BUILD)/small-preempt: $(call objects,$(SMALL_SWEEP) tests/preempt/host/machine.c kernel/text.c) $(LIB)
	$(Q)$(COMPILE) -Wl,-z,now $^ -o $@
small-stepped.variant := $(stepped.variant) SMALL=1 OPT=-Os
TESTS += small-preempt
small-preempt.needs := $(BUILD)/with-small-stepped/small-preempt
small-preempt.run := $(small-preempt.needs)
endif
endif

# On the micro:bit, built as firmware for such a chip is.
ifeq ($(TARGET),cortex-m0)
small.variant := SMALL=1 OPT=-Os
SMALL_FIRMWARE := tests/small/firmware/selftest.c
TIDY_SOURCES += $(SMALL_FIRMWARE)
$(call objects,$(SMALL_FIRMWARE)) $(call tidied,$(SMALL_FIRMWARE)): FILE_FLAGS = $(KERNEL_FLAGS)
$(BUILD)/small-selftest.elf: $(call objects,$(SMALL_FIRMWARE)) $(LIB) $(wildcard linker/*.ld)
	$(Q)$(COMPILE) -Llinker $(LINK_FLAGS) -Wl,--gc-sections $(filter %.o %.a,$^) -o $@

$(call objects,$(SMALL_SWEEP)): FILE_FLAGS = $(IMAGE_FLAGS)
$(BUILD)/small-preempt.elf: $(call objects,$(SMALL_SWEEP) $(PREEMPT_BOARD) $(BOARD_SOURCES) \
		$(addprefix kernel/,console.c panic.c text.c)) $(LIB)
	$(Q)$(COMPILE) -Llinker $(LINK_FLAGS) -Wl,--gc-sections $^ -o $@

TESTS += small-selftest
small-selftest.needs := $(BUILD)/with-small/small-selftest.elf
small-selftest.run = $(call boot,with-small/small-selftest)
SOAKS += small-preempt-board
small-preempt-board.needs := $(BUILD)/with-small/small-preempt.elf
small-preempt-board.run = $(subst boot.py,boot.py --timeout 3600,$(call boot,with-small/small-preempt,every=1,$(COUNT_INSTRUCTIONS)))
endif
