# Registers, CPU modes and compiler flags that Lull does not choose.
BARE_METAL_TESTS += tests/cpu-state
CPU_STATE := tests/cpu-state
CPU_STATE_PARTS := $(wildcard $(CPU_STATE)/*.h $(CPU_STATE)/*.mk $(CPU_STATE)/*/*.h $(CPU_STATE)/*/*.ld arch/$(CPU)/lib/* linker/*.ld)
ARCH_ASSEMBLY := arch/$(CPU)/lib/spill.c arch/$(CPU)/lib/probe.c

# $(call cpu_program,NAME,SOURCES AND ARCHIVES,FLAGS) compiles and links $(BUILD)/NAME.elf at one go.
define cpu_program
$(BUILD)/$1.elf: $2 $(CPU_STATE_PARTS) $(BUILD)/settings
	$(Q)$$(COMPILE) -Iarch -Llinker -Wl,--gc-sections $2 $3 -o $$@
endef

# $(call cpu_job,TESTS OR SOAKS,NAME,PROGRAM,MORE QEMU OPTIONS) boots one. A trap may hang it.
define cpu_job
$1 += cpu-$2
cpu-$2.needs := $(BUILD)/$3.elf
cpu-$2.run = $(subst boot.py,boot.py --timeout 30,$(RUNNER)) -kernel $(BUILD)/$3.elf $4
endef

# $(call soaked_on,TARGETS) leaves a job to the soak there, as another target runs it already.
soaked_on = $(if $(filter $1,$(TARGET)),SOAKS,TESTS)

# The soak also gives the flags to the whole library, as the single file.
SINGLE_FILE := $(BUILD)/cpu-dist/lull.c
$(SINGLE_FILE): $(call sources,gc arch ports) $(CPU_STATE_PARTS)
	$(Q)$(MAKE) dist DIST=$(@D)

ifneq ($(and $(QEMU),$(if $(SLOW_BOOT),,quick)),)
RESERVED_TEST := $(if $(filter cortex-m aarch64 arm,$(CPU)),$(CPU_STATE)/kernel/reserved.c)
LAZY_TEST := $(if $(filter x86_64,$(CPU)),$(CPU_STATE)/kernel/lazy.c)
$(eval $(call image,cpu-state,$(CPU_STATE)/kernel/pending.c $(RESERVED_TEST) $(LAZY_TEST) tests/kernel/test.c))
$(call objects,$(RESERVED_TEST)): FILE_FLAGS += -ffixed-$(if $(filter aarch64,$(CPU)),x18,r9)
$(call soaked_on,cortex-m4f) += cpu-state
cpu-state.needs := $(BUILD)/cpu-state.elf
cpu-state.run = $(call boot,cpu-state,heap=32K test,$(STEADY_TICKS) $(if $(LAZY_TEST),-cpu max))
endif

ifeq ($(CPU),cortex-m)
FIRMWARE := $(CPU_STATE)/firmware
TIDY_SOURCES += $(if $(filter cortex-m4f,$(TARGET)),$(filter-out %/secure.c,$(call sources,$(FIRMWARE))))
$(call tidied,$(call sources,$(FIRMWARE))): FILE_FLAGS = $(KERNEL_FLAGS)
ON_MPS2 = $(subst microbit.ld,mps2.ld,$(LINK_FLAGS))

# The M0 has no unprivileged mode.
ifeq ($(TARGET),cortex-m3)
$(eval $(call cpu_program,unprivileged,$(FIRMWARE)/unprivileged.c $(LIB),$(LINK_FLAGS)))
$(eval $(call cpu_program,own-mask,$(FIRMWARE)/unprivileged.c $(LIB),$(LINK_FLAGS) -DOWN_MASK))
$(eval $(call cpu_job,TESTS,unprivileged,unprivileged))
$(eval $(call cpu_job,TESTS,own-mask,own-mask))
endif

ifneq ($(filter cortex-m0 cortex-m3,$(TARGET)),)
SOFTFP := -mcpu=cortex-m4 -mfloat-abi=softfp -mfpu=fpv4-sp-d16
$(eval $(call cpu_program,softfp,$(FIRMWARE)/softfp.c $(LIB),$(SOFTFP) $(ON_MPS2)))
$(BUILD)/softfp.elf: private CPU_FLAGS := -mthumb
$(eval $(call cpu_job,$(call soaked_on,cortex-m0),softfp,softfp,-M mps2-an386))
endif

# The assembly comes first, and so leaves the archive's unused.
INSTRUMENTED := -fstack-protector-all -finstrument-functions -pg -flto=auto
$(eval $(call cpu_program,instrumented,$(FIRMWARE)/instrumented.c $(ARCH_ASSEMBLY) $(LIB),$(INSTRUMENTED) $(LINK_FLAGS)))
$(eval $(call cpu_job,$(call soaked_on,cortex-m0 cortex-m4f),instrumented,instrumented))
$(eval $(call cpu_program,instrumented-whole,$(FIRMWARE)/instrumented.c $(SINGLE_FILE),$(INSTRUMENTED) -ffixed-r9 -Wno-shadow $(ON_MPS2)))
$(eval $(call cpu_job,SOAKS,instrumented-whole,instrumented-whole,-M $(if $(filter mps2,$(BOARD)),$(MACHINE),mps2-an386)))
endif

# The same kernel in the non-secure state, beside secure firmware that starts it.
ifeq ($(TARGET),cortex-m33)
TIDY_SOURCES += $(FIRMWARE)/secure.c
$(eval $(call cpu_program,secure,$(FIRMWARE)/secure.c,-nostdlib -T $(FIRMWARE)/secure.ld))
$(eval $(call image,non-secure,$(call sources,tests/kernel/cortex-m33 tests/kernel/cortex-m-fpu) \
	$(CPU_STATE)/kernel/secure_call.c tests/kernel/test.c))
$(BUILD)/non-secure.elf: private LINK_FLAGS := -Wl,--defsym=__flash=0x200000 $(LINK_FLAGS)
NON_SECURE := -device loader,file=$(BUILD)/secure.elf
TESTS += cpu-non-secure cpu-limits
cpu-non-secure.needs := $(BUILD)/secure.elf $(BUILD)/non-secure.elf
cpu-non-secure.run = $(call boot,non-secure,state non-secure; selftest; test; demo,$(NON_SECURE))
cpu-limits.needs := $(BUILD)/tests.elf
cpu-limits.run = $(CPU_STATE)/limits.sh $(call boot_with,tests)
endif

ifneq ($(filter aarch64 riscv,$(CPU)),)
VIRT := $(CPU_STATE)/virt
TIDY_SOURCES += $(if $(filter riscv64,$(TARGET)),$(VIRT)/machine_mode.c $(VIRT)/no_unit.c,$(VIRT)/lazy.c $(VIRT)/own_mask.c)
$(call tidied,$(call sources,$(VIRT))): FILE_FLAGS = -Iarch
$(eval $(call cpu_program,lazy,$(VIRT)/lazy.c $(LIB),$(LINK_FLAGS)))
$(eval $(call cpu_program,lazy-small,$(VIRT)/lazy.c $(SINGLE_FILE),$(LINK_FLAGS) -DLULL_SMALL -Wno-shadow))
$(eval $(call cpu_program,own-mask,$(VIRT)/own_mask.c $(LIB),$(LINK_FLAGS)))
ifneq ($(TARGET),riscv64)
$(eval $(call cpu_job,TESTS,own-mask,own-mask))
endif
endif

ifeq ($(CPU),aarch64)
$(eval $(call cpu_job,TESTS,lazy,lazy))
$(eval $(call cpu_job,SOAKS,lazy-el2,lazy,-M virtualization=on))
$(eval $(call cpu_job,SOAKS,lazy-el3,lazy,-M secure=on))
$(eval $(call cpu_job,SOAKS,lazy-small,lazy-small))
endif

ifeq ($(CPU),arm)
VIRT := $(CPU_STATE)/virt
TIDY_SOURCES += $(VIRT)/lazy.c $(VIRT)/user_mode.c
$(call tidied,$(call sources,$(VIRT))): FILE_FLAGS = -Iarch
$(eval $(call cpu_program,lazy,$(VIRT)/lazy.c $(LIB),$(LINK_FLAGS)))
$(eval $(call cpu_program,lazy-thumb,$(VIRT)/lazy.c $(SINGLE_FILE),$(LINK_FLAGS) -mthumb -DLULL_SMALL -DBY_CPACR -Wno-shadow))
$(eval $(call cpu_program,user-mode,$(VIRT)/user_mode.c $(LIB),$(LINK_FLAGS)))
$(eval $(call cpu_program,own-mask,$(VIRT)/user_mode.c $(LIB),$(LINK_FLAGS) -DOWN_MASK))
$(foreach name,lazy lazy-thumb user-mode own-mask,$(eval $(call cpu_job,TESTS,$(name),$(name))))
endif

ifneq ($(filter riscv32 riscv64,$(TARGET)),)
$(eval $(call cpu_job,TESTS,lazy,with-float/lazy))
$(eval $(call cpu_job,SOAKS,lazy-small,with-float/lazy-small))

# A kernel with the hard-float ABI, whose start and traps are built as if there were no unit.
UNAWARE := boot/virt-riscv/entry.S $(call sources,arch/riscv/kernel)
$(eval $(call cpu_program,fpu-off,$(UNAWARE) $(CPU_STATE)/kernel/fpu_off.c \
	$(call objects,$(filter-out $(UNAWARE),$(KERNEL_SOURCES))) $(LIB),$(IMAGE_FLAGS) -U__riscv_flen $(LINK_FLAGS) -lgcc))
TIDY_SOURCES += $(CPU_STATE)/kernel/fpu_off.c
$(call tidied,$(CPU_STATE)/kernel/fpu_off.c): FILE_FLAGS = $(IMAGE_FLAGS)
FPU_OFF := -append 'heap=32K fpu-off; selftest' $(STEADY_TICKS)
$(eval $(call cpu_job,$(call soaked_on,riscv64),fpu-off,with-float/fpu-off,$(FPU_OFF)))
NO_UNIT := -cpu rv$(XLEN),f=false,d=false
$(eval $(call cpu_job,SOAKS,fpu-absent,with-float/fpu-off,$(FPU_OFF) $(NO_UNIT)))
endif

ifeq ($(TARGET),riscv64)
$(eval $(call cpu_program,machine-mode,$(VIRT)/machine_mode.c $(LIB),$(subst $(LOAD_ADDRESS),0x80000000,$(LINK_FLAGS))))
$(eval $(call cpu_job,TESTS,machine-mode,machine-mode,-bios none))
NO_DOUBLES := -cpu rv64,d=false
$(eval $(call cpu_program,no-unit,$(VIRT)/no_unit.c $(LIB),$(LINK_FLAGS)))
$(eval $(call cpu_job,TESTS,no-unit,with-float/no-unit,$(NO_DOUBLES)))
endif

ifneq ($(filter i386 x86_64,$(TARGET)),)
X86 := $(CPU_STATE)/x86
TIDY_SOURCES += $(call sources,$(X86))
$(call tidied,$(X86)/conventions.c): FILE_FLAGS = $(LIB_FLAGS)
AS_PROCESS := -nostdlib -static $(if $(filter i386,$(CPU)),-mregparm=3,-mabi=ms -msse2 -mred-zone)
$(eval $(call cpu_program,conventions,$(X86)/conventions.c $(call sources,arch/$(CPU)/lib),$(LIB_FLAGS) $(AS_PROCESS)))
$(eval $(call cpu_program,conventions-whole,$(X86)/selftest.c $(SINGLE_FILE),$(AS_PROCESS) -Wno-shadow))
TESTS += cpu-conventions
SOAKS += cpu-conventions-whole
$(foreach name,conventions conventions-whole,$(eval cpu-$(name).needs := $(BUILD)/$(name).elf) \
	$(eval cpu-$(name).run := $(BUILD)/$(name).elf))
endif

ifeq ($(TARGET),x86_64)
TESTS += cpu-conventions-refused
cpu-conventions-refused.run := $(X86)/refusal.sh gcc -ffreestanding -Igc/include
endif
