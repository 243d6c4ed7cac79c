# Formatting and static checks. Each C file is checked with the flags of a target that builds it.
#
# A file under tests/ counts as the host's, unless its folder is in BARE_METAL_TESTS. Then it is
# checked wherever it is part of an image, or of TIDY_SOURCES.

HELP += 'lint [TARGET=t]|check the layers, formatting, warnings and types'
LINT_PACKAGES += clang-format:clang-format clang-tidy:clang-tidy shellcheck:shellcheck \
	flake8:flake8 mypy:mypy libclang-rt-dev
.PHONY: lint lint-packages lint-layout lint-symbols lint-plugin lint-format lint-shell lint-python symbols tidy

files = $(shell find $(wildcard gc arch ports boot kernel plugin qemu tools tests docs examples) -name '$1')

lint:
	@$(call install,lint)
	@$(MAKE) --keep-going --output-sync lint-layout lint-format lint-shell lint-python \
		$(if $(filter host,$(CHOSEN)),lint-symbols lint-plugin) $(CHOSEN:%=tidy-for-%)

lint-packages:
	@echo $(PACKAGES) $(TEST_PACKAGES) $(BENCH_PACKAGES) $(LINT_PACKAGES)

lint-layout:
	$(Q)tests/layout.py .

# A header could declare what a higher layer defines, so the host's objects are checked too. They
# are not optimised, which is quickest and drops the fewest calls. The debug build is left out:
# every layer calls gc/debug/ there.
one-cpu.options := SMP= SMALL=
several-cpus.options := SMP=1 SMALL=
small-plan.options := SMP= SMALL=1
lint-symbols: symbols-of-one-cpu symbols-of-several-cpus symbols-of-small-plan
symbols-of-%: FORCE
	@$(MAKE) TARGET=host BUILD=build/host/symbols/$* OPT=-O0 SYMBOLS= DEBUG= $($*.options) symbols
symbols: $(call objects,$(CORE_SOURCES) $(if $(WITH_SMALL),,$(call sources,gc/compat)))
	$(Q)tests/layout.py . $^

lint-format:
	$(Q)clang-format --dry-run --Werror $(call files,*.[ch]) $(call files,*.[ch]pp)

# Each folder as one file, since most of the time goes on LLVM's headers.
LINT_PACKAGES += $(call packages_for,14)
lint-plugin: $(patsubst plugin/%/,build/plugin/%.tidy,$(sort $(dir $(PLUGIN_SOURCES))))
build/plugin/%.tidy: $(wildcard plugin/*/*) .clang-tidy
	@mkdir -p $(@D)
	$(Q)printf '#include "%s" // NOLINT\n' $(filter plugin/$*/%,$(PLUGIN_SOURCES)) >$@.cpp
	$(Q)clang-tidy --quiet --config-file=.clang-tidy $@.cpp -- $(PLUGIN_FLAGS) -Werror -I. \
		-isystem /usr/lib/llvm-14/include
	@touch $@

lint-shell:
	$(Q)shellcheck --external-sources .ci/run $(call files,*.sh)

lint-python:
	$(Q)flake8 --max-line-length 100 $(call files,*.py)
	$(Q)mypy --strict --cache-dir build/mypy $(filter-out tests/%,$(call files,*.py)) tests/run.py \
		tests/layout.py $(wildcard tests/bench/report/*.py tests/bounds/*.py tests/docs/*.py)

# Portable files are checked for one target only. A target much like another names its TIDY_ONLY.
PORTABLE := $(call sources,gc kernel tests/broken-port) $(wildcard tests/kernel/*.c)
ifeq ($(TARGET),host)
TIDY_SOURCES += $(LIB_SOURCES) $(filter-out $(BARE_METAL_TESTS) $(BARE_METAL_TESTS:=/%),$(call sources,tests))
else
TIDY_SOURCES += $(filter-out $(if $(filter x86_64,$(TARGET)),gc/%,$(PORTABLE)), \
	$(LIB_SOURCES) $(KERNEL_SOURCES) $(IMAGE_SOURCES))
endif

tidy-for-%: FORCE
	@$(MAKE) TARGET=$* tidy
tidy: $(call tidied,$(sort $(filter %.c,$(filter $(or $(TIDY_ONLY),%),$(TIDY_SOURCES)))))

# Again for several CPUs: the library's files that have code for those alone; and of a kernel, the
# files that no other has, and those that differ most.
ifeq ($(TARGET),host)
SMP_TIDY_SOURCES = $(shell grep -l LULL_SMP $(LIB_SOURCES))
else ifdef SMP_SOURCES
SMP_TIDY_SOURCES = $(SMP_SOURCES) $(call sources,arch/$(CPU)/kernel \
	$(if $(filter x86_64,$(TARGET)),kernel/smp tests/kernel/smp))
endif
ifdef SMP_TIDY_SOURCES
tidy: $(if $(filter 1,$(SMP)),,tidy-smp)
tidy-smp: FORCE
	@$(MAKE) TARGET=$(TARGET) BUILD=$(BUILD)/with-smp SMP=1 \
		$(patsubst %,$(BUILD)/with-smp/%.tidy,$(filter %.c,$(SMP_TIDY_SOURCES)))
endif

STRICT = -Werror $(if $(filter tests/%,$<),,-Wconversion -Wpointer-arith -Wwrite-strings)
$(BUILD)/%.tidy: % .clang-tidy $(BUILD)/settings
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $(STRICT) -fsyntax-only -MMD -MP -MT $@ -MF $@.d $<
	$(Q)clang-tidy --quiet $< -- $(CLANG) $(BASE_FLAGS) $(TIDY_CPU_FLAGS) $(STRICT) $(NO_PRAGMA) -fno-caret-diagnostics \
		$(if $(TIDY_FLAGS),$(filter-out $(KERNEL_FLAGS),$(FILE_FLAGS)) $(TIDY_FLAGS),$(FILE_FLAGS))
	@touch $@
-include $(patsubst %,%.d,$(call tidied,$(TIDY_SOURCES)))
