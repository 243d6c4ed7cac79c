# Lull for other people's builds: as source files to copy, or installed. See docs/integrating.md.

HELP += 'dist|write build/dist: lull.c and its headers, for any CPU, and the source of the plugin'
HELP += 'install PREFIX=p [TARGET=t]|install libraries, headers, linker and pkg-config files'
HELP += 'install-plugin PREFIX=p|add the plugin, for CC or else `clang`, and the check of an image'
.PHONY: dist install install-plugin

VERSION := $(shell sed -n 's/^.define LULL_VERSION "\(.*\)"/\1/p' gc/include/lull/version.h)
FRAGMENTS := linker/lull.ld linker/lull-picolibc.ld

# The library sees to its own pointers, and its bounds are those of the compiler's best code.
LIB_FLAGS += $(NO_PRAGMA)

# The layers that define other people's names. Each is an archive, or a source file, of its own.
# The threads come first in the single file, before gc.h can redirect the calls that they make.
GC_SOURCES := ports/libc/gc_threads.c $(call sources,gc/compat/boehm) ports/libc/gc_memory.c
MALLOC_SOURCES := $(call sources,gc/compat/malloc) ports/libc/malloc.c
LAYER_SOURCES := $(GC_SOURCES) $(if $(MALLOC_FOR),$(MALLOC_SOURCES))
LIBRARIES := lull $(if $(WITH_SMALL),,lull-gc $(if $(MALLOC_FOR),lull-malloc))

$(call objects,$(LAYER_SOURCES)) $(call tidied,$(LAYER_SOURCES)): FILE_FLAGS = $(LIB_FLAGS)
$(call objects,ports/libc/malloc.c) $(call tidied,ports/libc/malloc.c): \
	FILE_FLAGS = $(NO_PRAGMA) $(if $(filter picolibc,$(MALLOC_FOR)),--specs=picolibc.specs)
$(BUILD)/liblull-gc.a: $(call objects,$(GC_SOURCES))
$(BUILD)/liblull-malloc.a: $(call objects,$(MALLOC_SOURCES))
$(BUILD)/liblull-gc.a $(BUILD)/liblull-malloc.a:
	$(Q)rm -f $@ && $(AR) qcs $@ $^
TIDY_SOURCES += $(if $(filter host cortex-m3,$(TARGET)),$(LAYER_SOURCES))

DIST ?= build/dist
amalgamate = tools/amalgamate.py --title 'Lull $(VERSION)$1' arch/any/inline.h $2 >$(call quote,$(DIST)/$3)
dist:
	$(Q)mkdir -p $(call quote,$(DIST))
	$(Q)cp -R gc/include/. gc/compat/include/. ports/linux/include/. $(FRAGMENTS) $(call quote,$(DIST))
	$(Q)cp -R ports/freertos/include/. ports/freertos/lull-freertos.c $(call quote,$(DIST))
	$(Q)cp -R plugin $(call quote,$(DIST))
	$(Q)cp tools/check_image.py $(call quote,$(DIST)/lull-check-image)
	$(Q)$(call amalgamate,,$(SHARED_SOURCES) --ifdef LULL_SMALL $(SMALL_SOURCES) \
		--else $(INCREMENTAL_SOURCES) --endif arch/any/side.c,lull.c)
	$(Q)$(call amalgamate,: malloc,$(MALLOC_SOURCES),lull-malloc.c)
	$(Q)$(call amalgamate,: gc.h,$(GC_SOURCES),lull-gc.c)

WITH_SMP := $(filter 1,$(SMP))
# These keep either compiler from hiding pointers, in files without a header of Lull's too.
IN_SIGHT = $(NO_PRAGMA) --start-no-unused-arguments -specs=$1/lull.specs -mllvm -disable-lsr \
	--end-no-unused-arguments
lull.about := A freestanding allocator and garbage collector
lull.pc := 'Cflags: -I$${includedir}$(if $(WITH_SMP), -DLULL_SMP)$(if $(WITH_SMALL), -DLULL_SMALL) \
	$(call IN_SIGHT,$${libdir})' \
	'Libs: -L$${libdir} -llull$(if $(and $(WITH_SMP),$(filter host,$(TARGET))), -pthread)'
lull-gc.about := The Boehm interface on Lull
lull-gc.pc := 'Requires: lull' 'Cflags: -I$${includedir}/lull-gc' 'Libs: -L$${libdir} -llull-gc'
# Without -u, a program that calls only strdup would get the C library's malloc.
lull-malloc.about := Lull as the malloc of $(MALLOC_FOR)
lull-malloc.pc := 'Requires: lull' 'Cflags: -DLULL_MALLOC_IS_SCANNED' \
	'Libs: -L$${libdir} -Wl,-u,malloc -llull-malloc'

lull-plugin.about := The barrier and the checks of Lull, as a plugin for clang $(PLUGIN_MAJOR)
lull-plugin.pc := 'Requires: lull' 'Cflags: -fplugin=$${libdir}/lull-plugin.so' \
	'check_image=$${prefix}/bin/lull-check-image'

BUILT_FOR := , built for $(TARGET)
# The prefix is relative, so that an installed tree can be moved.
$(BUILD)/%.pc: gc/package.mk gc/include/lull/version.h $(BUILD)/settings
	$(Q)printf '%s\n' 'prefix=$${pcfiledir}/../..' 'includedir=$${prefix}/include' \
		'libdir=$${prefix}/lib' '' 'Name: $*' 'Description: $($*.about)$(if $(filter lull-plugin,$*),,$(BUILT_FOR))' \
		'Version: $(VERSION)' $($*.pc) >$@

INSTALLED := $(LIBRARIES:%=$(BUILD)/lib%.a) $(LIBRARIES:%=$(BUILD)/%.pc)
ifneq ($(if $(PREFIX),,$(filter install install-plugin,$(MAKECMDGOALS))),)
$(error say where to install: make install PREFIX=folder TARGET=$(TARGET))
endif
# The shell does not expand the tilde in PREFIX=~/lull for make.
into = $(call quote,$(DESTDIR)$(if $(filter ~/%,$(PREFIX)),$(PREFIX:~/%=$(HOME)/%),$(PREFIX))/$1)
install: $(INSTALLED)
	$(Q)install -D -m 644 -t $(call into,lib) $(filter %.a,$^) $(FRAGMENTS) gc/lull.specs
	$(Q)install -D -m 644 -t $(call into,lib/pkgconfig) $(filter %.pc,$^)
	$(Q)install -D -m 644 -t $(call into,include) $(wildcard gc/include/*.h*)
	$(Q)install -D -m 644 -t $(call into,include/lull) $(wildcard gc/include/lull/*.h*)
	$(Q)install -D -m 644 -t $(call into,include/lull/internal) $(wildcard gc/include/lull/internal/*)
ifndef WITH_SMALL
	$(Q)install -D -m 644 -t $(call into,include/lull-gc) gc/compat/include/gc.h
	$(Q)install -D -m 644 -t $(call into,include/lull-gc/gc) gc/compat/include/gc/gc.h \
		$(wildcard ports/linux/include/gc/*)
endif

$(BUILD)/lull-plugin.pc: FORCE
install-plugin: plugin-built $(BUILD)/lull-plugin.pc
	$(Q)install -D -m 644 -t $(call into,lib) $(PLUGIN)
	$(Q)install -D -m 644 -t $(call into,lib/pkgconfig) $(BUILD)/lull-plugin.pc
	$(Q)install -D tools/check_image.py $(call into,bin/lull-check-image)
