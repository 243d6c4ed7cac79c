HELP += 'planted [ONLY=name]|plant bugs one at a time in a copy, and see the tests catch each'
.PHONY: planted planted-selection
planted:
	@qemu/install-packages.sh python3:python3
	@tests/planted/plant.py build/planted $(call quote,$(ONLY))

# For plant.py: where `make test` lists its jobs, and their names.
planted-selection:
	@echo $(BUILD)/test.jobs $(call only,$(TESTS),$(ONLY))

ifeq ($(TARGET),host)
TESTS += planted-patches
planted-patches.run := tests/planted/plant.py --check
endif
