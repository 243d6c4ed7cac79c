# The roots of a Linux process, on the host's own port. UNIT=name chooses tests.
ifeq ($(TARGET),host)
PROCESS_MODELS := global-dynamic local-dynamic initial-exec descriptors
process-global-dynamic.flags := -DVISIBLE -ftls-model=global-dynamic
process-local-dynamic.flags := -ftls-model=local-dynamic
process-initial-exec.flags := -ftls-model=initial-exec
# AArch64 uses descriptors anyway, and clang has none for x86.
process-descriptors.flags := $(if $(filter x86_64 i386,$(CPU)),$(if $(findstring clang,$(CC)),,-mtls-dialect=gnu2))
PROCESS_NEEDS = -Wl,-rpath,'$$ORIGIN',--push-state,--no-as-needed $1 -Wl,--pop-state
process-direct.flags = $(call PROCESS_NEEDS,$(BUILD)/process-indirect.so)

$(BUILD)/process-direct.so: $(BUILD)/process-indirect.so
$(BUILD)/process-%.so: tests/process/library/plugin.c tests/process/library/plugin.h $(BUILD)/settings
	$(Q)$(COMPILE) -shared -Wl,-soname,$(@F),-Bsymbolic $< $(process-$*.flags) -o $@

$(BUILD)/process: $(call objects,$(wildcard tests/process/*.c) tests/support/check.c tests/support/runner.c) \
		$(if $(WITH_SMALL),,$(BUILD)/liblull-gc.a) $(LIB) \
		$(patsubst %,$(BUILD)/process-%.so,$(PROCESS_MODELS) direct)
	$(Q)$(COMPILE) -pthread $(filter %.o %.a,$^) $(call PROCESS_NEEDS,$(BUILD)/process-direct.so) -o $@

# $(call process_job,NAME,FOLDER)
define process_job
TESTS += $1
$1.needs := $2/process
$1.run := $2/process $(UNIT)
endef
$(eval $(call process_job,process,$(BUILD)))
$(eval $(call process_job,process-smp,$(BUILD)/with-smp))
ifeq ($(CPU),x86_64)
$(eval $(call process_job,process-small-32,$(BUILD)/with-small-32))
endif
endif
