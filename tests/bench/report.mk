HELP += 'figures [BENCH=name]|run the benchmarks, and put the results in the manual'
.PHONY: figures
figures:
	@$(MAKE) bench MANUAL=docs

ifeq ($(TARGET),host)
COUNTED_TARGETS := x86_64 cortex-m3
BENCH_PACKAGES += python3:python3 gnuplot-nox:gnuplot qemu-system-x86:qemu-system-x86_64 \
	qemu-system-arm:qemu-system-arm gcc-arm-none-eabi:arm-none-eabi-gcc picolibc-arm-none-eabi \
	libnewlib-arm-none-eabi
bench-images-for-%: FORCE
	@$(MAKE) TARGET=$* BUILD=$(dir $(BUILD))$* bench-images

bench-images-smp: FORCE
	@$(MAKE) TARGET=x86_64 BUILD=$(dir $(BUILD))x86_64/with-smp CPUS=2 bench-images

BENCHES += report
report.needs := bench-programs bench-images bench-images-smp $(COUNTED_TARGETS:%=bench-images-for-%)
report.run = tests/bench/report/main.py --build $(dir $(BUILD)) $(if $(MANUAL),--manual $(MANUAL)) \
	$(if $(BENCH),$(call quote,$(BENCH)))
endif
