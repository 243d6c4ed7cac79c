# The manual's samples, each compiled into a program that checks what it does.
ifeq ($(TARGET),host)
SAMPLE_SOURCES := $(wildcard tests/docs/*.c)
SAMPLE_PROGRAMS := $(SAMPLE_SOURCES:tests/docs/%.c=$(BUILD)/manual/%)

$(BUILD)/samples/cut: tests/docs/samples.py $(wildcard docs/*.md) $(SAMPLE_SOURCES)
	$(Q)rm -rf $(@D) && $< $(@D) docs/*.md && touch $@

$(call objects,$(SAMPLE_SOURCES)) $(call tidied,$(SAMPLE_SOURCES)): $(BUILD)/samples/cut
$(call objects,$(SAMPLE_SOURCES)) $(call tidied,$(SAMPLE_SOURCES)): \
	FILE_FLAGS = -D_DEFAULT_SOURCE -Werror -iquote $(BUILD)/samples
$(SAMPLE_PROGRAMS): $(BUILD)/manual/%: $(call objects,tests/docs/%.c tests/support/check.c) $(LIB)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $^ -o $@

$(BUILD)/manual/classes: tests/docs/classes.cpp $(BUILD)/samples/cut $(LIB)
	@mkdir -p $(@D)
	$(Q)g++ -std=c++17 -Wall -Wextra -Werror -Igc/include -iquote $(BUILD)/samples $< $(LIB) -o $@

TESTS += manual
TEST_PACKAGES += g++:g++
manual.needs := $(SAMPLE_PROGRAMS) $(BUILD)/manual/classes
manual.run := tests/docs/manual.sh $(manual.needs)
endif
