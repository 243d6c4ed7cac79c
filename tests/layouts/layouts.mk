ifeq ($(TARGET),host)
TESTS += layouts
layouts.needs := $(LIB)
layouts.run := tests/layouts/layouts.sh $(LIB)
TEST_PACKAGES += clang:clang g++:g++
endif
