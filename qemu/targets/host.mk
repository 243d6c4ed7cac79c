# The same core in a Linux process. HOST_CPU=i386 builds it for 32 bits on an x86-64 machine.
HOST_CPU ?= $(shell uname -m)
CPU := $(patsubst i%86,i386,$(patsubst riscv%,riscv,$(patsubst armv%,arm,$(HOST_CPU))))
ENVIRONMENT := -fPIC
CPU_FLAGS := $(if $(filter i386,$(CPU)),-m32 -idirafter /usr/include/x86_64-linux-gnu)
PACKAGES := gcc:gcc libc6-dev

LIB_SOURCES = $(CORE_SOURCES) $(call sources,ports/linux) \
	$(wildcard $(addprefix arch/$(CPU)/lib/,enter.c spill.c probe.c))
LIB_FLAGS += -include ports/linux/inline.h

ifeq ($(DEBUG),1)
$(call objects,$(LIB_SOURCES)): override CFLAGS += -fno-sanitize=address
endif

PROGRAM_SOURCES := boot/host/main.c
TIDY_SOURCES += $(PROGRAM_SOURCES)
$(BUILD)/selftest: $(call objects,$(PROGRAM_SOURCES)) $(BUILD)/liblull.a
	$(Q)$(COMPILE) $(LDFLAGS) $^ -o $@
run-now: $(BUILD)/selftest
	$(Q)$<
