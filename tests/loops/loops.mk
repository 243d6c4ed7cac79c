# Whether the compilers keep the arrays of generated loops in sight. The host stands for x86-64.
ifeq ($(filter x86_64 uefi,$(TARGET)),)
# One judge serves every target, whose makes may build it at the same time.
LOOP_JUDGE := build/loop-judge
$(LOOP_JUDGE): $(addprefix tests/loops/,judge.c cpus.h device.h)
	$(Q)mkdir -p $(@D) && gcc -O2 $< -lunicorn -o $@.$$$$ && mv $@.$$$$ $@

# Programs may use the vector registers that the test kernel does without.
LOOP_FLAGS := $(filter-out -mgeneral-regs-only -mstrict-align $(if $(filter arm,$(CPU)),-mfloat-abi=soft),$(CPU_FLAGS)) \
	$(if $(filter arm,$(CPU)),-mfloat-abi=hard -mfpu=neon)
CHECK_LOOPS = tests/loops/check.py --judge $(LOOP_JUDGE) --cpu $(CPU)$(XLEN) \
	--gcc '$(CROSS)gcc $(GCC_FLAGS) $(LOOP_FLAGS)' --clang '$(TARGET_CLANG) $(CLANG) $(LOOP_FLAGS)' \
	--flags '$(call IN_SIGHT,gc)'

# Loops that lose an array without the cure: between them on each CPU, and by each pass.
TESTS += loops
loops.needs := $(LOOP_JUDGE)
loops.run = $(CHECK_LOOPS) --only 0 34 55 65 83 111 196 320 \
	$(if $(filter i386,$(CPU)),--levels s --compilers gcc,--levels 2)

SOAKS += loops-corpus
loops-corpus.needs := $(LOOP_JUDGE)
loops-corpus.run = $(CHECK_LOOPS) $(if $(filter i386,$(CPU)),--harmless clang)

LOOP_PACKAGES := gcc:gcc $(TARGET_CLANG):$(TARGET_CLANG) libunicorn-dev $(if $(filter i386,$(CPU)),lib32gcc-12-dev)
TEST_PACKAGES += $(LOOP_PACKAGES)
SOAK_PACKAGES += $(LOOP_PACKAGES) g++:g++

# The pragma against the flags that it stands for. Each target's GCC has its own defaults to lose.
# On Thumb-1 any pragma undoes GCC's default of no scheduling before register allocation.
PRAGMA = tests/loops/pragma.sh '$(CROSS)gcc $(GCC_FLAGS) $(LOOP_FLAGS) \
	$(if $(filter cortex-m0,$(TARGET)),-fno-schedule-insns)'
SOAKS += loops-pragma-all
loops-pragma-all.run = $(PRAGMA) all $(if $(filter host,$(TARGET)),hosted)
ifeq ($(TARGET),host)
TESTS += loops-pragma
loops-pragma.run = $(PRAGMA)
endif
endif
