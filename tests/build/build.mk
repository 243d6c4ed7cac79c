# The targets share the ways of building among them, and the soak builds each in all. The Cortex-M0
# has the most, as it is likeliest to want libgcc.
ALL_WAYS := $(foreach compiler,$(CROSS)gcc $(TARGET_CLANG),$(addprefix $(compiler),-O0 -O2 -Os)) \
	$(TARGET_CLANG)-Oz
cortex-m0.ways := $(CROSS)gcc-O2 $(CROSS)gcc-Os clang-O0 clang-Oz
cortex-m3.ways := clang-Os
cortex-m4f.ways := $(CROSS)gcc-Os
aarch64.ways := clang-O0
riscv32.ways := clang-O0
riscv64.ways := $(CROSS)gcc-O0 clang-O0
x86_64.ways := clang-Os
uefi.ways := $(CROSS)gcc-O0
host.ways := gcc-O0 clang-O2
matrix = tests/build/matrix.sh $(TARGET) $(BUILD) $(if $(filter host,$(TARGET)),-,$(CROSS)nm)

# The library as one translation unit, which spares starting the compiler for each file. A name may
# shadow another file's there, so that warning is left to `make lint` and the soak.
$(BUILD)/single-file.a: $(wildcard $(foreach top,gc arch ports,$(top)/*/*.[ch] $(top)/*/*/*.[ch] $(top)/*/*/*/*.[ch])) \
		tools/amalgamate.py $(BUILD)/settings
	$(Q)$(MAKE) dist DIST=$(BUILD)/single
	$(Q)$(COMPILE) -Wno-shadow -c $(BUILD)/single/lull.c -o $(BUILD)/single/lull.o
	$(Q)rm -f $@ && $(AR) qcs $@ $(BUILD)/single/lull.o

TESTS += compilers
SOAKS += compilers-all
TEST_PACKAGES += clang:clang
SOAK_PACKAGES += $(TARGET_CLANG):$(TARGET_CLANG)
compilers.timeout := 600
# Nothing else builds the library of i386 file by file.
compilers.run = $(GARBAGE) $(matrix) $(if $(filter i386,$(TARGET)),liblull.a,single-file.a) \
	$(or $($(TARGET).ways),$(CROSS)gcc-O2)
compilers-all.run = $(GARBAGE) $(matrix) liblull.a $(ALL_WAYS)

ifeq ($(TARGET),host)
TESTS += selftest install-packages readme include-rules switches
switches.run := tests/build/switches.sh
include-rules.run := tests/build/layout.sh
readme.needs := $(LIB)
readme.run := tests/build/readme.sh $(BUILD)
selftest.needs := $(BUILD)/selftest
selftest.run := $(BUILD)/selftest
install-packages.run := tests/build/packages.sh
endif

# $(call rebuilt,NAME,OVERRIDES[,SOAKS]) builds the kernel and its tests in another way, and runs them.
define rebuilt
$(or $3,TESTS) += $1
$1.variant := $2
$1.needs := $(BUILD)/with-$1/tests.$(IMAGE)
$1.run = $$(call boot,with-$1/tests,heap=256K selftest; test; demo)
endef

ifneq ($(filter x86_64 riscv32,$(TARGET)),)
$(eval $(call rebuilt,lto,CFLAGS=-flto=auto,$(if $(filter riscv32,$(TARGET)),SOAKS)))
endif
ifeq ($(TARGET),x86_64)
$(eval $(call rebuilt,clang-O0,CC=clang OPT=-O0 LIB=$(BUILD)/with-clang-O0/single-file.a))
endif

# The least that shows a target to boot and to find every register. Unoptimised, the single file
# builds in a fifth of the library's time.
ifneq ($(filter boots,$(BRIEF_TESTS)),)
brief.variant := OPT=-O0 SYMBOLS= LIB=$(BUILD)/with-brief/single-file.a
boots.needs := $(BUILD)/with-brief/kernel.elf
boots.run = $(call boot,with-brief/kernel,heap=64K selftest,$(STEADY_TICKS))
endif
