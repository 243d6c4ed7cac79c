#!/bin/sh
# Breaks each rule of the layout in a small tree, and expects the check to name it.
. tests/tap.sh
tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT
mkdir -p "$tree/gc/base" "$tree/gc/object" "$tree/gc/include" "$tree/arch/cpu" "$tree/kernel" \
    "$tree/ports/bare"
touch "$tree/gc/base/core.h" "$tree/gc/include/lull.h" "$tree/arch/cpu/trap.h"

# refused NAME FILE LINE PATTERN
refused() {
    printf '%s\n' "$3" >"$tree/$2"
    fails "$1" "^$2.*$4" tests/layout.py "$tree"
    rm "$tree/$2"
}

echo '#include <lull.h>' >"$tree/kernel/good.c"
passes 'the kernel may include a public header' '^clean' sh -c "tests/layout.py $tree && echo clean"
refused 'the kernel may not look inside' kernel/a.c '#include "../gc/base/core.h"' 'may not include'
refused 'a port may not look inside' arch/cpu/a.c '#include "../../gc/base/core.h"' 'may not include'
refused 'a system knows no CPU' ports/a.c '#include "../arch/cpu/trap.h"' 'may not include'
refused 'bare metal has no libc' ports/bare/a.c '#include <string.h>' 'not a freestanding'
refused 'a public header may not either' gc/include/a.h '#include "../base/core.h"' 'may not include'
refused 'the library may not include a port' gc/base/a.c '#include <cpu/trap.h>' 'may not include'
refused 'the library has no libc' gc/base/a.c '#include <string.h>' 'not a freestanding'
refused 'the library tests no CPU' gc/base/a.c '#ifdef __x86_64__' 'may not test __x86_64__'
refused 'the allocator counts no CPUs' gc/object/a.c 'if (SEVERAL_CPUS)' 'belongs in gc/smp'
refused 'the top level is fixed' NOTES.md 'notes' 'top level'
finish
