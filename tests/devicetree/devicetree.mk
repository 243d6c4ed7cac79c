# The device-tree reader, on the host under the sanitizers.
ifeq ($(TARGET),host)
DT := $(BUILD)/devicetree
DT_READER := $(call sources,boot/devicetree)
DT_HEADERS := $(wildcard boot/devicetree/*.h tests/devicetree/*.h tests/support/*.h)
DT_FLAGS := -Iboot -DSAMPLE_PATH='"$(DT)/sample.dtb"'
DT_SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
DT_PACKAGES := device-tree-compiler:dtc libfdt-dev
$(call tidied,$(call sources,tests/devicetree)): FILE_FLAGS = $(DT_FLAGS)

$(DT)/sample.dtb: tests/devicetree/sample.dts
	@mkdir -p $(@D)
	$(Q)dtc -q -o $@ $<

$(DT)/unit $(DT)/mutate: $(DT)/%: tests/devicetree/%.c tests/devicetree/sample.c \
		tests/devicetree/fuzz.c $(DT_READER) $(DT_HEADERS) $(DT)/sample.dtb
	$(Q)$(COMPILE) $(DT_FLAGS) $(DT_SANITIZE) $(filter %.c,$^) -lfdt -o $@

$(DT)/libfuzzer: tests/devicetree/fuzz.c $(DT_READER) $(DT_HEADERS) $(DT)/sample.dtb
	$(Q)clang $(BASE_FLAGS) $(NO_PRAGMA) $(DT_FLAGS) $(DT_SANITIZE) -fsanitize=fuzzer $(filter %.c,$^) -lfdt -o $@

TESTS += devicetree devicetree-fuzz
devicetree.needs := $(DT)/unit
devicetree.run := $(DT)/unit
devicetree-fuzz.needs := $(DT)/mutate
devicetree-fuzz.run := $(DT)/mutate $(or $(SEED),1) 200000
TEST_PACKAGES += $(DT_PACKAGES)
LINT_PACKAGES += libfdt-dev

SOAKS += devicetree-libfuzzer
devicetree-libfuzzer.needs := $(DT)/libfuzzer
devicetree-libfuzzer.run := mkdir -p $(DT)/corpus && cp $(DT)/sample.dtb $(DT)/corpus && \
	$(DT)/libfuzzer -max_total_time=$(or $(FUZZ_SECONDS),300) -timeout=10 -verbosity=0 \
	-print_final_stats=1 -artifact_prefix=$(DT)/ $(DT)/corpus && \
	printf '1..1\nok 1 no_input_breaks_the_reader\n'
SOAK_PACKAGES += $(DT_PACKAGES) clang:clang libclang-rt-dev
endif
