ifeq ($(TARGET),host)
bench-programs: $(BUILD)/bench/lifetimes
$(BUILD)/bench/lifetimes: $(call objects,tests/bench/lifetimes/main.c) $(LIB)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $^ -o $@
endif
