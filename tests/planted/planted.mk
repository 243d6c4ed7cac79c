HELP += 'planted [ONLY=name]|plant bugs one at a time in a copy, and see the tests catch each'
.PHONY: planted
planted:
	@qemu/install-packages.sh python3:python3
	@tests/planted/plant.py build/planted $(call quote,$(ONLY))
