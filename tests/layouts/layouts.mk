ifeq ($(TARGET),host)
TESTS += type-layouts
type-layouts.needs := $(LIB)
type-layouts.run := tests/layouts/layouts.sh $(LIB)
TEST_PACKAGES += clang:clang g++:g++
endif
