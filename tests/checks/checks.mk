# The plugin's checks, and the layouts that it derives. The cases are wrong on purpose.
BARE_METAL_TESTS += tests/checks/cases tests/docs/derived

ifeq ($(TARGET),host)
TESTS += plugin-checks
plugin-checks.needs := $(PLUGIN) $(LIB) $(BUILD)/samples/cut
plugin-checks.run := tests/checks/checks.sh $(PLUGIN_CLANG) $(PLUGIN) $(LIB) $(BUILD)/samples
TEST_PACKAGES += g++:g++

SOAKS += plugin-checks-19
plugin-checks-19.needs := $(call plugin_for,19) $(LIB) $(BUILD)/samples/cut
plugin-checks-19.run := tests/checks/checks.sh clang-19 $(call plugin_for,19) $(LIB) $(BUILD)/samples
endif

ifneq ($(filter host- cortex-m3-mps2,$(TARGET)-$(BOARD)),)
# $(call derived,CLANG,PLUGIN,LEVELS)
derived = tests/checks/derived.sh '$3' '$1 -fplugin=$2 $(CLANG) $(CPU_FLAGS) $(TIDY_FLAGS)' \
	'$(CROSS)gcc $(CPU_FLAGS) $(if $(QEMU),-Llinker $(LINK_FLAGS))' $(LIB) $(QEMU)

TESTS += plugin-derived
plugin-derived.needs := $(PLUGIN) $(LIB)
plugin-derived.run = $(call derived,$(PLUGIN_CLANG),$(PLUGIN),-O1)
TEST_PACKAGES += $(PLUGIN_PACKAGES)

SOAKS += plugin-derived-all plugin-derived-19
plugin-derived-all.needs := $(PLUGIN) $(LIB)
plugin-derived-all.run = $(call derived,$(PLUGIN_CLANG),$(PLUGIN),-O0 -O2 -O3 -Os -Oz)
plugin-derived-19.needs := $(call plugin_for,19) $(LIB)
plugin-derived-19.run = $(call derived,clang-19,$(call plugin_for,19),-O0 -O2 -O3 -Os -Oz)
SOAK_PACKAGES += $(PLUGIN_PACKAGES) $(call packages_for,19) g++:g++
endif
