# The plugin for clang; see docs/plugin.md. It runs inside the compiler, so it is built for one
# version of that, whatever the target. This file also works alone, and then installs nothing:
#
#     make -f plugin/plugin.mk [CC=clang-19]

HELP += 'plugin [CC=clang-19]|build build/plugin/lull-plugin.so, for that clang or else `clang`'
.PHONY: plugin plugin-built
Q := $(if $(V),,@)
PLUGIN_MAKE = $(MAKE) --no-print-directory -f plugin/plugin.mk

PLUGIN_CLANG := $(or $(firstword $(foreach word,$(CC),$(if $(findstring clang,$(word)),$(word)))),clang)
PLUGIN_SOURCES := $(sort $(wildcard plugin/*/*.cpp))
plugin_for = build/plugin/$1/lull-plugin.so
packages_for = clang-$1:clang-$1 llvm-$1-dev libclang-$1-dev binutils:objcopy
# Debian 12's, until there is a clang to ask.
PLUGIN_MAJOR := $(or $(firstword $(subst ., ,$(shell $(PLUGIN_CLANG) -dumpversion 2>/dev/null))),14)
PLUGIN := $(call plugin_for,$(PLUGIN_MAJOR))
PLUGIN_PACKAGES := clang:clang $(call packages_for,$(PLUGIN_MAJOR))
PLUGIN_FLAGS := -std=c++17 -O0 -fPIC -fno-rtti -fno-exceptions -fvisibility-inlines-hidden -Wall -Wextra

plugin: plugin-built
	$(Q)cmp -s $(PLUGIN) build/plugin/lull-plugin.so || install -m 644 $(PLUGIN) build/plugin

# The second make starts after the tools have been installed.
plugin-built:
	@plugin/prepare.sh $(PLUGIN_CLANG) $(or $(INSTALLER),true)
	+@$(PLUGIN_MAKE) -s PLUGIN_CLANG=$(PLUGIN_CLANG) $(PLUGIN)

ifndef PLUGIN_IS_LOCKED
# The makes of several targets may ask at once.
$(call plugin_for,%): $(wildcard plugin/*/*) plugin/plugin.mk
	@mkdir -p $(@D)
	+$(Q)flock $(@D) $(PLUGIN_MAKE) PLUGIN_IS_LOCKED=yes \
		PLUGIN_CLANG=$(if $(filter $*,$(PLUGIN_MAJOR)),$(PLUGIN_CLANG),clang-$*) $@
else
PLUGIN_BUILD := $(dir $(PLUGIN))
PLUGIN_COMPILE := $(PLUGIN_CLANG) --driver-mode=g++ $(PLUGIN_FLAGS) \
	-isystem $(shell $(PLUGIN_CLANG) -print-resource-dir)/../../../include
PLUGIN_OBJECTS := $(PLUGIN_SOURCES:plugin/%=$(PLUGIN_BUILD)%.o)

# LLVM's headers are slow to read, so a folder may gather those that all its files need.
$(foreach header,$(wildcard plugin/*/precompiled.hpp),$(eval \
	$(filter $(dir $(header:plugin/%=$(PLUGIN_BUILD)%))%,$(PLUGIN_OBJECTS)): \
		$(header:plugin/%=$(PLUGIN_BUILD)%.pch)))
$(PLUGIN_BUILD)%.pch: plugin/% plugin/plugin.mk
	@mkdir -p $(@D)
	$(Q)$(PLUGIN_COMPILE) -fpch-instantiate-templates -x c++-header $< -o $@
$(PLUGIN_BUILD)%.o: plugin/% plugin/plugin.mk
	@mkdir -p $(@D)
	$(Q)$(PLUGIN_COMPILE) $(addprefix -include-pch ,$(filter %.pch,$^)) -MMD -MP -c $< -o $@

# With weak references it loads into any compiler, and so can say that it is the wrong one.
$(PLUGIN): $(PLUGIN_OBJECTS) $(wildcard plugin/*/*)
	$(Q)$(PLUGIN_CLANG) -r -nostdlib $(PLUGIN_OBJECTS) -o $@.o
	$(Q)objcopy --weaken $@.o
	$(Q)$(PLUGIN_CLANG) --driver-mode=g++ -shared -Wl,--no-as-needed,-Bsymbolic-functions $@.o -o $@.part
	$(Q)mv $@.part $@
-include $(PLUGIN_OBJECTS:.o=.d)
endif
