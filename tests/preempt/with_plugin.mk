# Every form of store, compiled with the plugin, through the preemption sweep, which GCC builds.
# A `way` is a version of clang and a level, as in 14-Oz; `none` is -O2 without the plugin.
FORMS := tests/preempt/forms
CORPUS := $(addprefix $(FORMS)/,forms.c helpers.c forms.cpp)
FORM_LEVELS := O0 O1 O2 O3 Os Oz lto thinlto
BARE_METAL_TESTS += $(FORMS)

way_clang = $(if $(filter $(PLUGIN_MAJOR)-%,$1),$(PLUGIN_CLANG),clang-$(call way_major,$1))
way_major = $(firstword $(subst -, ,$1))
way_level = $(lastword $(subst -, ,$1))
way_plugin = $(if $(filter %-none,$1),,$(call plugin_for,$(call way_major,$1)))
lto.flags := -O2 -flto
thinlto.flags := -O2 -flto=thin -DVECTORISED_TOO_LATE
none.flags := -O2
way_flags = $(or $($(call way_level,$1).flags),-$(call way_level,$1)) \
	$(addprefix -fplugin=,$(call way_plugin,$1))

# With no flag but the plugin's, so that it alone keeps pointers in sight.
define forms_object
$(BUILD)/forms/$1.o: $(CORPUS) $(FORMS)/forms.h $(call way_plugin,$1) $(BUILD)/settings
	@mkdir -p $$@.parts
	$(Q)$(foreach file,$(CORPUS),$(call way_clang,$1) $$(CLANG) $$(FORM_FLAGS) $(call way_flags,$1) \
		-Wall -Wextra -Wno-atomic-alignment -fno-exceptions -c $(file) -o $$@.parts/$(notdir $(file)).o &&) \
		ld.lld-$(call way_major,$1) -r --thinlto-jobs=1 $$@.parts/*.o -o $$@
	$(Q)$(CROSS)objcopy --redefine-sym memcpy=slow_copy --redefine-sym memmove=slow_move $$@
endef
FORM_WAYS := $(foreach major,14 19,$(addprefix $(major)-,$(FORM_LEVELS) none))
$(foreach way,$(FORM_WAYS),$(eval $(call forms_object,$(way))))
FORM_PARTS = $(call objects,$(FORMS)/outside.c $(addprefix tests/preempt/,sweep.c peek.c port.c))
FORM_SCENE = $(filter-out $(FORM_PARTS) %/one_cpu.c.o, \
	$(call objects,$(FORMS)/plays.c $(wildcard tests/preempt/*.c)))
FORM_PACKAGES = $(foreach major,$1,$(call packages_for,$(major)) lld-$(major))

ifeq ($(TARGET) $(CPU),host x86_64)
FORM_FLAGS := -mno-red-zone -fPIC $(if $(filter 1,$(SMP)),-DLULL_SMP)
TIDY_SOURCES += $(wildcard $(FORMS)/*.c)
$(call tidied,$(FORMS)/forms.c): FILE_FLAGS = -Wno-unknown-pragmas -Wno-implicit-function-declaration
$(BUILD)/forms/machine.o: tests/preempt/host/machine.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -Ikernel -DVICTIM_USES_VECTORS=1 -c $< -o $@
FORM_MACHINE = $(BUILD)/forms/machine.o $(LIB) \
	$(call objects,kernel/text.c tests/preempt/$(if $(filter 1,$(SMP)),host/two_cpus.c,one_cpu.c))
link_forms = $(COMPILE) -Wl,-z,now $(filter %.o,$^) $(LIB) -o $@
$(BUILD)/forms/sweep-%: $(BUILD)/forms/%.o $(FORM_PARTS) $(FORM_SCENE) $(FORM_MACHINE)
	$(Q)$(link_forms)
$(BUILD)/forms/regions-%: $(BUILD)/forms/%.o $(FORM_PARTS) $(FORM_MACHINE) \
		$(call objects,$(FORMS)/region_plays.c $(wildcard tests/preempt/regions/*.c))
	$(Q)$(link_forms)

# $(call forms_job,LIST,NAME,PROGRAM,ARGUMENTS,WHAT RUNS IT)
define forms_job
$1 += $2
$2.needs := $(BUILD)/with-$3
$2.run := $5 $(BUILD)/with-$3 '$4'
endef
$(foreach level,O0 O2 Oz lto,$(eval $(call forms_job,TESTS,forms-$(level),stepped/forms/sweep-$(PLUGIN_MAJOR)-$(level),lean every=3)))
$(eval $(call forms_job,TESTS,forms-regions,stepped/forms/regions-$(PLUGIN_MAJOR)-O2,lean every=7))
$(eval $(call forms_job,TESTS,forms-lost,stepped/forms/sweep-$(PLUGIN_MAJOR)-none,every=1,$(FORMS)/all_lose.sh))
$(eval $(call forms_job,TESTS,forms-lost-regions,stepped/forms/regions-$(PLUGIN_MAJOR)-none,every=1,$(FORMS)/all_lose.sh))
TEST_PACKAGES += $(PLUGIN_PACKAGES) $(call FORM_PACKAGES,$(PLUGIN_MAJOR))

$(foreach way,$(filter-out %-none,$(FORM_WAYS)), \
	$(eval $(call forms_job,SOAKS,forms-all-$(way),stepped/forms/sweep-$(way),every=1)) \
	$(eval $(call forms_job,SOAKS,forms-all-regions-$(way),stepped/forms/regions-$(way),lean every=1)))
$(foreach way,14-O2 19-Oz,$(eval $(call forms_job,SOAKS,forms-two-cpus-$(way),stepped-smp/forms/sweep-$(way),lean every=1)))
SOAK_PACKAGES += $(call FORM_PACKAGES,14 19)
endif

ifneq ($(and $(QEMU),$(filter-out uefi,$(TARGET))),)
FORM_FLAGS := $(ENVIRONMENT) $(CPU_FLAGS)
$(BUILD)/forms/%.elf: $(BUILD)/forms/%.o $(FORM_PARTS) $(FORM_SCENE) $(LIB) $(call objects,$(BOARD_SOURCES) \
		$(addprefix tests/preempt/,one_cpu.c board/machine.c board/alarm/$($(CPU).alarm).c) \
		$(addprefix kernel/,console.c panic.c text.c))
	$(Q)$(COMPILER) $(OPT) $(CPU_FLAGS) $(CFLAGS) -Llinker -Wl,--gc-sections,-z,noexecstack $(LINK_FLAGS) \
		$(LDFLAGS) $(filter %.o,$^) $(LIB) $(LINK_LIBS) -o $@
define forms_on_board
SOAKS += forms-$1
forms-$1.needs := $(BUILD)/forms/$1.elf
forms-$1.run = $$(subst boot.py,boot.py --timeout 1200,$$(call boot,forms/$1,$$(SWEEP),$$(COUNT_INSTRUCTIONS)))
endef
$(foreach way,14-Oz 19-O2,$(eval $(call forms_on_board,$(way))))
SOAK_PACKAGES += $(call FORM_PACKAGES,14 19)
endif
