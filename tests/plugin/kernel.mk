# The test kernel in strict mode, with no barrier but the plugin's; and, as the control, with none.
# Its boards and the library are the usual objects.
ifneq ($(and $(QEMU),$(filter-out uefi,$(TARGET))),)
PORTABLE_KERNEL := $(filter kernel/%,$(KERNEL_SOURCES))

# $(call kernel_by_clang,NAME,CLANG,PLUGIN OR NOTHING)
define kernel_by_clang
$(BUILD)/$1/%.o: % $3 tests/plugin/plain_stores.h $(BUILD)/settings
	@mkdir -p $$(@D)
	$(Q)$2 $(CLANG) $$(BASE_FLAGS) -g0 $(CLANG_IN_SIGHT) $$(filter-out $(KERNEL_FLAGS),$$(IMAGE_FLAGS)) \
		$(if $3,-fplugin=$3,-DLULL_PLUGIN) -include tests/plugin/plain_stores.h -MMD -MP -c $$< -o $$@
$(BUILD)/$1.elf: $(PORTABLE_KERNEL:%=$(BUILD)/$1/%.o) $(LIB) \
		$(call objects,$(filter-out kernel/%,$(KERNEL_SOURCES)))
	$(Q)$$(COMPILER) $$(OPT) $$(CPU_FLAGS) -Llinker -Wl,--gc-sections,-z,noexecstack,-Map=$$@.map \
		$$(LINK_FLAGS) $$(filter %.o,$$^) $(LIB) $$(LINK_LIBS) -o $$@
-include $(wildcard $(PORTABLE_KERNEL:%=$(BUILD)/$1/%.d))
endef
$(eval $(call kernel_by_clang,strict-kernel,$(PLUGIN_CLANG),$(PLUGIN)))
$(eval $(call kernel_by_clang,strict-kernel-19,clang-19,$(call plugin_for,19)))
$(eval $(call kernel_by_clang,unguarded-kernel,$(PLUGIN_CLANG),))

# Counted time makes the control lose its object in every run.
define strict_kernel
$1 += $2
$2.needs := $(BUILD)/$2.elf $(3:%=$(BUILD)/%.elf)
$2.run = tests/plugin/kernel.sh $(BUILD)/$2.elf '$(3:%=$(BUILD)/%.elf)' $$(RUNNER) -icount shift=3,sleep=off
endef
ifeq ($(TARGET),x86_64)
$(eval $(call strict_kernel,TESTS,strict-kernel,unguarded-kernel))
TEST_PACKAGES += $(PLUGIN_PACKAGES)
else
$(eval $(call strict_kernel,SOAKS,strict-kernel))
endif
$(eval $(call strict_kernel,SOAKS,strict-kernel-19))
SOAK_PACKAGES += $(PLUGIN_PACKAGES) $(call packages_for,19)
endif
