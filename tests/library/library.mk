# Strict mode beside code that has no barrier: the C libraries as they ship, and vendor.c.
BARE_METAL_TESTS += tests/library/preempted.c
LIBRARY_HEADERS := tests/library/plays.h tests/support/tap.h
plays.library := stage plays unguarded vendor

# $(call library_program,C LIBRARY,NAME,OBJECTS,TESTS or SOAKS,QEMU OPTIONS)
define library_program
$(BUILD)/library/$1/$2.elf: $(patsubst %,$(BUILD)/library/$1/%.o,$3) $($1.library_parts)
	$(Q)$(or $($1.library_linker),$(CC)) $(CPU_FLAGS) $$^ $($1.library_link) \
		$(if $(filter stage,$3),-Xlinker --wrap=lull_last_pause) -o $$@
$4 += library-$1-$2
library-$1-$2.needs := $(BUILD)/library/$1/$2.elf
library-$1-$2.run = $(if $(QEMU),$$(subst --pass-code,--timeout $(if $(filter SOAKS,$4),1800,100) --pass-code,$$(RUNNER)) $5 -kernel) $(BUILD)/library/$1/$2.elf
endef

# $(call library_object,C LIBRARY,NAME,SOURCE,FLAGS)
define library_object
$(BUILD)/library/$1/$2.o: $3 $(LIBRARY_HEADERS) $(PLUGIN)
	@mkdir -p $$(@D)
	$(Q)$(PLUGIN_CLANG) $(CLANG) $(CPU_FLAGS) $(CLANG_IN_SIGHT) -O1 -g1 -Wall -Wextra -Igc/include \
		-Igc/compat/include $($1.library_flags) -fplugin=$(PLUGIN) $4 -c $$< -o $$@
endef

define library_objects
$(foreach name,stage slices strict own_name,$(eval $(call library_object,$1,$(name),tests/library/$(name).c)))
$(eval $(call library_object,$1,plays,tests/library/plays.c,-DPLAYS=guarded_plays))
$(eval $(call library_object,$1,unguarded,tests/library/plays.c,-DPLAYS=unguarded_plays \
	-DLULL_NO_BARRIER_IN_FILE))
$(eval $(call library_object,$1,vendor,tests/library/vendor.c,-DLULL_NO_BARRIER_IN_FILE))
$(eval $(call library_object,$1,preempted,tests/library/preempted.c,-DSTRIDE=23))
$(eval $(call library_object,$1,everywhere,tests/library/preempted.c,-DSTRIDE=1))
$(foreach name,family leaky interrupts boehm boehm_threads, \
	$(eval $(call library_object,$1,$(name),tests/dropin/$(name).c,-fno-builtin)))
endef

# $(call library_again,C LIBRARY,NAME,FLAGS,PARTS) soaks the plays in another build.
define library_again
$2.library_flags := $($1.library_flags) $3
$2.library_parts := $(or $4,$($1.library_parts))
$2.library_link := $($1.library_link)
$$(call library_objects,$2)
$$(eval $$(call library_program,$2,slices,slices own_name $(plays.library),SOAKS))
endef

ifeq ($(TARGET)-$(CPU),host-x86_64)
glibc.library_parts := $(BUILD)/liblull-gc.a $(LIB)
threads.library_flags := -DLULL_SMP -Iports/linux/include
threads.library_parts := $(BUILD)/with-smp/liblull-gc.a $(BUILD)/with-smp/liblull.a
threads.library_link := -pthread
$(foreach name,glibc threads,$(call library_objects,$(name)))
$(eval $(call library_program,glibc,slices,slices own_name $(plays.library),TESTS))
$(eval $(call library_program,glibc,boehm,boehm strict,TESTS))
$(eval $(call library_program,threads,boehm_threads,boehm_threads strict,TESTS))
lto.library_linker := $(PLUGIN_CLANG) -fuse-ld=lld -Xlinker -plugin-opt=-disable-lsr
$(eval $(call library_again,glibc,lto,-O3 -flto))
$(eval $(call library_again,glibc,O0,-O0))
$(eval $(call library_again,glibc,smp,-DLULL_SMP,$(threads.library_parts)))
library-smp-slices.needs += $(threads.library_parts)
SOAK_PACKAGES += $(PLUGIN_PACKAGES) lld:ld.lld
library-threads-boehm_threads.needs += $(threads.library_parts)
$(call tidied,$(wildcard tests/library/*.c)): FILE_FLAGS = -Igc/compat/include -DPLAYS=guarded_plays
TEST_PACKAGES += $(PLUGIN_PACKAGES)
endif

ifeq ($(TARGET)-$(BOARD),cortex-m3-mps2)
LIBRARY_LAYERS := $(call objects,boot/mps2/machine.c $(call sources,gc/compat/malloc)) \
	$(BUILD)/liblull-gc.a $(LIB)
picolibc.library_flags := $(TIDY_FLAGS) -Iarch/include -Iarch
picolibc.library_parts := $(call objects,ports/libc/malloc.c) $(LIBRARY_LAYERS)
picolibc.library_link := --specs=picolibc.specs --oslib=semihost --crt0=hosted \
	-T tests/dropin/board.ld linker/lull-picolibc.ld -z noexecstack

# $(call with_newlib,NAME,SPECS,INCLUDES)
define with_newlib
$1.library_flags := $3 -isystem /usr/include/newlib -Iarch/include -Iarch
$1.library_parts := $(BUILD)/library/$1/malloc.o $(LIBRARY_LAYERS)
$1.library_link := $2 --specs=rdimon.specs -nostartfiles -Llinker -T tests/dropin/newlib.ld \
	tests/dropin/newlib_start.c -Xlinker --gc-sections -z noexecstack
$(BUILD)/library/$1/malloc.o: ports/libc/malloc.c $(BUILD)/settings
	@mkdir -p $$(@D)
	$(Q)$$(COMPILE) $2 -c $$< -o $$@
endef
$(eval $(call with_newlib,newlib))
$(eval $(call with_newlib,nano,--specs=nano.specs,-isystem /usr/include/newlib/nano))

$(foreach name,picolibc newlib nano,$(call library_objects,$(name)))
$(foreach name,picolibc newlib nano,$(foreach goal,$(if $(filter nano,$(name)),SOAKS,TESTS), \
	$(eval $(call library_program,$(name),slices,slices own_name $(plays.library),$(goal))) \
	$(eval $(call library_program,$(name),preempted,preempted $(plays.library),$(goal),$$(COUNTING))) \
	$(eval $(call library_program,$(name),family,family strict,$(goal)))) \
	$(eval $(call library_program,$(name),everywhere,everywhere $(plays.library),SOAKS,$$(COUNTING))))
$(eval $(call library_program,picolibc,leaky,leaky strict,TESTS))
$(eval $(call library_program,picolibc,interrupts,interrupts strict,TESTS,-icount shift=0))
$(eval $(call library_again,picolibc,Oz,-Oz -ffunction-sections -fdata-sections))
TIDY_SOURCES += tests/library/preempted.c
$(call tidied,tests/library/preempted.c): FILE_FLAGS = $(IMAGE_FLAGS) -DSTRIDE=1
TEST_PACKAGES += $(PLUGIN_PACKAGES) libnewlib-arm-none-eabi
SOAK_PACKAGES += $(PLUGIN_PACKAGES) libnewlib-arm-none-eabi
endif
