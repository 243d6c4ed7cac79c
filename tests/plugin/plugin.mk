# The plugin's barrier as a user meets it. tests/preempt/forms/ has the stores themselves.
ifeq ($(TARGET) $(CPU),host x86_64)
$(call objects,tests/plugin/cases.c) $(call tidied,tests/plugin/cases.c): FILE_FLAGS = -Wno-missing-prototypes
$(BUILD)/plugin-entry-points: $(call objects,tests/plugin/entry_points.c) $(LIB)
	$(Q)$(COMPILE) $^ -o $@
TESTS += plugin-entry-points
plugin-entry-points.needs := $(BUILD)/plugin-entry-points
plugin-entry-points.run := $(BUILD)/plugin-entry-points

# $(call plugin_in_use,LIST,NAME,CLANG,PLUGIN)
define plugin_in_use
$1 += $2
$2.needs := $4 $(INSTALLED) $(BUILD)/with-debug/liblull.a
$2.run := tests/plugin/use.sh $(TARGET) $(BUILD) $3 $4 $(BUILD)/with-debug/liblull.a
endef
$(eval $(call plugin_in_use,TESTS,plugin-use,$(PLUGIN_CLANG),$(PLUGIN)))
TEST_PACKAGES += $(PLUGIN_PACKAGES) lld-$(PLUGIN_MAJOR) pkgconf:pkg-config

$(eval $(call plugin_in_use,SOAKS,plugin-use-19,clang-19,$(call plugin_for,19)))
SOAKS += plugin-elsewhere plugin-elsewhere-19
plugin-elsewhere.needs := $(LIB)
plugin-elsewhere.run := tests/plugin/elsewhere.sh $(TARGET) $(BUILD) clang-14 clang-19
plugin-elsewhere-19.needs := $(LIB)
plugin-elsewhere-19.run := tests/plugin/elsewhere.sh $(TARGET) $(BUILD) clang-19 clang-14
SOAK_PACKAGES += $(foreach major,14 19,$(call packages_for,$(major)) lld-$(major)) cmake:cmake g++:g++
endif
