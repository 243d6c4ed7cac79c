# Each target states its facts in qemu/targets/, and each test suite plugs in from tests/*/*.mk.

TARGETS := $(sort $(basename $(notdir $(wildcard qemu/targets/*.mk))))
CHOSEN := $(or $(TARGET),$(TARGETS))
TARGET ?= x86_64
CPUS ?= 1
BUILD ?= build/$(TARGET)$(if $(filter 1,$(CPUS)),,/with-smp)
OPT ?= -O2

# Full symbols slow the compiler down, so tests have them only on the targets that run GDB. The
# export reaches the scripts that call make themselves.
GDB_TESTED := x86_64 cortex-m3
ifneq ($(filter test test-jobs,$(MAKECMDGOALS)),)
export TESTING := yes
endif
SYMBOLS ?= $(if $(and $(TESTING),$(filter-out $(GDB_TESTED),$(TARGET))),-g1,-g)

# From here on each switch that was given is 1 or empty, however it was spelt.
YES := 1 y Y yes Yes YES true True TRUE on On ON
NO := 0 n N no No NO false False FALSE off Off OFF
define switch
ifneq ($$(filter-out $(YES) $(NO),$$($1))$$(word 2,$$($1)),)
$$(error $1 must be yes or no (or 1, true, on; 0, false, off), but is '$$($1)', from the $(origin $1))
endif
TURNED_OFF += $$(if $$(filter $(NO),$$($1)),$1)
override $1 := $$(if $$(filter $(YES),$$($1)),1)
export $1
endef
TURNED_OFF :=
$(foreach name,DEBUG SMP SMALL FLOAT V INSTALL_PACKAGES,$(if $($(name)),$(eval $(call switch,$(name)))))
override INSTALL_PACKAGES := $(if $(filter INSTALL_PACKAGES,$(TURNED_OFF)),no,yes)
export INSTALL_PACKAGES

ifeq ($(filter $(TARGET),$(TARGETS)),)
$(error there is no target '$(TARGET)'; choose from: $(TARGETS))
endif
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: FORCE help lib run run-now shell shell-now clean

Q := $(if $(V),,@)
quote = '$(subst ','\'',$1)'
sources = $(sort $(foreach entry,$(wildcard $(1:=/*)),$(filter %.c %.S,$(entry)) $(call sources,$(entry))))
objects = $(patsubst %,$(BUILD)/%.o,$1)
tidied = $(patsubst %,$(BUILD)/%.tidy,$1)

# Only one plan is linked. The small one has the folders named `small`, and lists what it shares.
SHARED_SOURCES := $(sort $(wildcard $(addprefix gc/,$(shell grep '^[a-z]' gc/plan/small/shared.txt))))
SMALL_SOURCES := $(call sources,gc/*/small)
INCREMENTAL_SOURCES := $(filter-out gc/compat/% $(SHARED_SOURCES) $(SMALL_SOURCES),$(call sources,gc))
WITH_SMALL := $(filter 1,$(SMALL))
CORE_SOURCES := $(sort $(SHARED_SOURCES) $(if $(WITH_SMALL),$(SMALL_SOURCES),$(INCREMENTAL_SOURCES)))

# What a target's fragment may change; docs/porting.md explains each.
ENVIRONMENT := -ffreestanding -fno-stack-protector -fno-asynchronous-unwind-tables
LIB_SOURCES = $(sort $(CORE_SOURCES) $(call sources,ports/bare arch/$(CPU)/lib))
LIB_FLAGS = -include arch/$(CPU)/lib/inline.h
LINK_FLAGS = -nostdlib -static -Wl,--build-id=none
LINK_LIBS = -lgcc
IMAGE := elf
TARGET_CLANG := clang
QEMU_PASS := 0
include qemu/targets/$(TARGET).mk qemu/cpus.mk

ifeq ($(origin CC),default)
CC := $(CROSS)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS)ar
endif
CLANG = $(if $(CLANG_TARGET),--target=$(CLANG_TARGET)) $(CLANG_FLAGS)
COMPILER = $(CC) $(if $(findstring clang,$(CC)),$(CLANG),$(GCC_FLAGS))
WARNINGS := -Wall -Wextra -Wshadow -Wundef -Wvla -Wstrict-prototypes -Wmissing-prototypes
BASE_FLAGS = -std=c11 -pipe $(SYMBOLS) $(OPT) $(WARNINGS) $(ENVIRONMENT) $(CPU_FLAGS) -Igc/include \
	-ffunction-sections -fdata-sections $(if $(filter 1,$(DEBUG)),-DLULL_DEBUG) \
	$(if $(filter 1,$(SMP)),-DLULL_SMP) $(if $(WITH_SMALL),-DLULL_SMALL)
# What is not the library is a program like any other; see <lull/internal/compiler.h>.
NO_PRAGMA := -DLULL_NO_PRAGMA
CLANG_IN_SIGHT := $(NO_PRAGMA) --start-no-unused-arguments -mllvm -disable-lsr --end-no-unused-arguments
IN_SIGHT_HERE = $(if $(findstring clang,$(CC)),$(if $(filter $(NO_PRAGMA),$(FILE_FLAGS)),,$(CLANG_IN_SIGHT)))
COMPILE = $(COMPILER) $(BASE_FLAGS) $(IN_SIGHT_HERE) $(FILE_FLAGS) $(CFLAGS)

HELP += 'run [TARGET=t] [CPUS=n]|boot the test kernel: self-test, demo, summary'
HELP += 'shell [TARGET=t] [CMD=a;b]|the shell of the test kernel, or a script for it; takes HEAP=64M, CPUS=n'
HELP += 'lib [TARGET=t]|build build/t/liblull.a; takes DEBUG=1, SMP=1, SMALL=1, CC, OPT, CFLAGS and BUILD'
HELP += 'stick TARGET=uefi|build build/uefi/lull.img, to write to a USB stick'
HELP += 'clean|remove build/'

LIB := $(BUILD)/liblull.a
lib: $(LIB)
$(call objects,$(LIB_SOURCES)) $(call tidied,$(LIB_SOURCES)): FILE_FLAGS = $(LIB_FLAGS)
$(BUILD)/liblull.a: $(call objects,$(LIB_SOURCES)) $(BUILD)/settings
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

# Link-time optimisation cannot see the symbols that top-level assembly defines.
$(BUILD)/%.o: % $(BUILD)/settings
	$(if $(realpath $(@D)),,@mkdir -p $(@D))
	$(Q)$(COMPILE) $(if $(findstring -flto,$(COMPILE)),$$(grep -q '^__asm__' $< && echo -fno-lto)) \
		-MMD -MP -c $< -o $@

# Rewritten only when it differs, so that other flags or a removed source file rebuild everything.
SETTINGS := $(COMPILE) $(LIB_FLAGS) $(KERNEL_FLAGS) $(LINK_FLAGS) $(LDFLAGS) $(MALLOC_FOR) $(LIB_SOURCES)
$(BUILD)/settings: FORCE
	@mkdir -p $(@D)
	@echo $(call quote,$(SETTINGS)) | cmp -s - $@ || echo $(call quote,$(SETTINGS)) >$@

# $(BUILD)/with-NAME/FILE is $(BUILD)/FILE, built with the overrides in NAME.variant, after the
# files in NAME.after. Line numbers are enough for those, and much quicker to make. Two makes in one
# folder would build the same objects, so one builds all that the chosen jobs need there.
VARIANT_SYMBOLS := $(if $(filter file,$(origin SYMBOLS)),-g1,$(SYMBOLS))
in_variant = $(MAKE) TARGET=$(TARGET) BUILD=$(BUILD)/with-$1 SYMBOLS='$(VARIANT_SYMBOLS)' $($1.variant) \
	GOALS='$2' goals
.PHONY: goals
goals: $(GOALS)
	@:
define variant
.PHONY: variant-$1
variant-$1: $($1.after)
	$(if $(filter $(BUILD)/with-$1/%,$(NEEDED)),+$(Q)$$(call in_variant,$1,$(filter $(BUILD)/with-$1/%,$(NEEDED))),@:)
$(BUILD)/with-$1/%: variant-$1
	$$(if $$(filter $$@,$$(NEEDED)),@:,+$(Q)$$(call in_variant,$1,$$@))
endef

ifdef QEMU
include kernel/kernel.mk
else ifndef PROGRAM_SOURCES
run-now:
	$(error $(TARGET) is the library alone, with nothing to run; try make lib TARGET=$(TARGET))
endif
ifndef QEMU
shell-now:
	$(error $(TARGET) has no machine to run the kernel's shell on)
endif
INSTALLER := qemu/install-packages.sh
include plugin/plugin.mk gc/package.mk qemu/tools.mk tests/suites.mk tests/lint.mk
$(foreach name,$(basename $(filter %.variant,$(.VARIABLES))),$(eval $(call variant,$(name))))
-include $(patsubst %,$(BUILD)/%.d,$(call sources,gc arch ports boot kernel tests))

# The second make starts after the tools have been installed.
run shell:
	@qemu/install-packages.sh $(PACKAGES) $(if $(QEMU),python3:python3)
	@$(MAKE) $@-now

clean:
	rm -rf build

help:
	@printf '%s\n' $(HELP) | awk -F'|' '{ printf "make %-28s %s\n", $$1, $$2 }'
	@echo 'Targets: $(TARGETS)'
	@echo 'INSTALL_PACKAGES=no only names missing Debian packages; V=1 shows each command.'
	@echo 'Each such switch takes yes, true, on or 1, and no, false, off or 0.'
