# One program for each allocator, $(BUILD)/bench/NAME, from the same workloads.
ifeq ($(TARGET),host)
ALLOCATORS := lull boehm glibc mimalloc lull-threads boehm-threads
WORKLOADS := $(wildcard tests/bench/host/*.c)

# Boehm's collector is linked statically, as Lull is; the other two are called without the PLT.
lull.bench_libs := $(LIB)
boehm.bench_libs := -l:libgc.a -pthread
lull-threads.bench_libs := -DLULL_SMP $(BUILD)/with-smp/liblull.a -pthread
boehm-threads.bench_libs := $(boehm.bench_libs)
mimalloc.bench_libs := -lmimalloc
bench_flags = -D_DEFAULT_SOURCE -fPIE -fno-plt -DADAPTER='"adapters/$1.h"'
$(call tidied,$(WORKLOADS)): FILE_FLAGS = $(call bench_flags,lull)

$(BUILD)/bench/lull: $(LIB)
$(BUILD)/bench/lull-threads: $(BUILD)/with-smp/liblull.a
$(ALLOCATORS:%=$(BUILD)/bench/%): $(BUILD)/bench/%: $(WORKLOADS) tests/bench/host/bench.h \
		tests/bench/host/adapters/%.h $(BUILD)/settings
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $(call bench_flags,$*) $(WORKLOADS) $($*.bench_libs) -lduktape -lm -o $@

.PHONY: bench-programs
bench-programs: $(ALLOCATORS:%=$(BUILD)/bench/%)

PEER_PACKAGES := duktape-dev libgc-dev libmimalloc-dev valgrind:valgrind
BENCH_PACKAGES += $(PEER_PACKAGES)
TEST_PACKAGES += $(PEER_PACKAGES)
TESTS += workloads
workloads.needs := bench-programs
workloads.run := tests/bench/smoke.sh $(BUILD)
endif
