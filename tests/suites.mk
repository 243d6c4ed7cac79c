# Gathers the suites. A fragment tests/<suite>/*.mk is read once for each target, and may add to:
#
#   TESTS, SOAKS, BENCHES   names of jobs, each with
#       NAME.run            a shell command; for a test or soak, it prints TAP or KTAP with a plan
#       NAME.needs          files to build first
#       NAME.timeout        seconds, if not the default; the longest start first
#   TEST_PACKAGES, SOAK_PACKAGES, BENCH_PACKAGES, LINT_PACKAGES
#                           Debian packages, as `package` or `package:command`
#   HELP                    'goal|what it does'

LONGEST_SOAK := 21600

include $(sort $(wildcard tests/*/*.mk))

# A target that names its BRIEF_TESTS leaves the others to the soak.
ifdef BRIEF_TESTS
SOAKS := $(filter-out $(BRIEF_TESTS) $(UNFIT_JOBS),$(SOAKS) $(TESTS))
SOAK_PACKAGES += $(TEST_PACKAGES)
TESTS := $(BRIEF_TESTS)
TEST_PACKAGES :=
endif

HELP += 'test [TARGET=t] [ONLY=name]|run the tests of every target, or of one'
HELP += 'soak [TARGET=t] [ONLY=name]|run the long tests'
HELP += 'bench [BENCH=name]|run the benchmarks beside their peers'
.PHONY: test soak bench bench-now

# ONLY is any part of a job's name, or after a slash its start. Earlier manuals show these words.
crowd.alias := smp-model
beside.alias := smp-features
pthreads.alias := smp-threads
lockstep.alias := smp-races
only = $(foreach name,$1,$(if $(findstring $(or $($2.alias),$2,/),/$(name)),$(name)))
needs = $(foreach name,$1,$($(name).needs))

# $(call jobs,GOAL,NAMES,PACKAGES,SECONDS): what one target contributes to `make test` or `make soak`.
define jobs
.PHONY: $1-packages $1-jobs
$1-packages:
	@echo $(PACKAGES) $3
NEEDED += $(if $(filter $1-jobs,$(MAKECMDGOALS)),$(sort $(call needs,$2)))
$1-jobs: $(call needs,$2)
	@mkdir -p $(BUILD)
	@printf '%s\t%s\t%s\n' $$(foreach name,$2,$(TARGET)/$$(name) $$(or $$($$(name).timeout),$4) \
		$$(call quote,$$($$(name).run))) >$(BUILD)/$1.part
	@mv $(BUILD)/$1.part $(BUILD)/$1.jobs
$1-for-%: FORCE
	@$$(MAKE) TARGET=$$* $1-jobs
endef
$(eval $(call jobs,test,$(call only,$(TESTS),$(ONLY)),$(TEST_PACKAGES),120))
$(eval $(call jobs,soak,$(call only,$(SOAKS),$(ONLY)),$(SOAK_PACKAGES),14400))

# $(call install,GOAL) installs what every chosen target needs for it, at one go.
install = qemu/install-packages.sh python3:python3 \
	$$(for target in $(CHOSEN); do MAKEFLAGS= $(MAKE) -s TARGET=$$target $1-packages; done)

LISTS = $(if $(word 2,$(CHOSEN)),$(CHOSEN:%=build/%/$@.jobs),$(BUILD)/$@.jobs)

# Even `make -n` runs a line that names $(MAKE).
DRY_RUN = $(if $(findstring n,$(firstword -$(MAKEFLAGS))),echo)

# Emulated machines sleep much of the time, which the build of later targets can use.
test:
	@$(call install,$@)
	@$(DRY_RUN) tests/run.py --build '$(MAKE) $(CHOSEN:%=$@-for-%)' $(LISTS)

# Here all is built first, so that the longest jobs of every target can start first.
soak:
	@$(call install,$@)
	@$(MAKE) $(CHOSEN:%=$@-for-%)
	@tests/run.py $(LISTS)

# Benchmarks run one at a time, with their output shown as it comes.
bench:
	@$(MAKE) TARGET=$(if $(word 2,$(CHOSEN)),host,$(TARGET)) bench-install
.PHONY: bench-install
bench-install:
	@qemu/install-packages.sh $(PACKAGES) $(BENCH_PACKAGES)
	@$(MAKE) bench-now
bench-now: $(call needs,$(BENCHES))
	$(Q)$(foreach name,$(BENCHES),$($(name).run) &&) true
