# How to build a program that runs on the simulated machine. Any suite may include this.
SIM_FLAGS := -DLULL_HOST_INTERRUPTS
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
SIM_PARTS := $(call objects,$(call sources,tests/support)) $(LIB)
SIM_LINK = $(COMPILE) -no-pie -Wl,--wrap=lull_cpu_spill

# The preemption sweep needs these flags, and other suites share its libraries.
stepped.variant := CFLAGS='$(SIM_FLAGS) $(if $(filter x86_64,$(CPU)),-mno-red-zone -mgeneral-regs-only)'
stepped-smp.variant := $(stepped.variant) SMP=1
