#!/bin/sh
# Breaks each rule of the layout in a small tree, and expects the check to name it.
. tests/tap.sh
tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT

# write FILE TEXT
write() {
    mkdir -p "$(dirname "$tree/$1")"
    printf '%s\n' "$2" >"$tree/$1"
}

is_clean() {
    tests/layout.py "$tree" "$@" && echo clean
}

# allowed NAME FILE LINE
allowed() {
    write "$2" "$3"
    passes "$1" '^clean' is_clean
    rm "$tree/$2"
}

# refused NAME FILE LINE PATTERN
refused() {
    write "$2" "$3"
    fails "$1" "^$2.*$4" is_clean
    rm "$tree/$2"
}

# not_below LAYER OTHER
not_below() {
    refused "$1 may not include $2" "gc/$1/a.h" "#include \"$tree/gc/$2/own.h\"" "not below gc/$1\$"
}

chain='base sync heap trace plan plan/incremental plan/parallel api features inspect debug selftest compat'
for layer in include $chain plan/generational plan/small compat/include; do
    write "gc/$layer/own.h" ''
done
write gc/include/lull.h ''
write gc/compat/include/gc.h ''
write arch/cpu/trap.h ''

allowed 'the kernel may include a public header' kernel/a.c '#include <lull.h>'
refused 'the kernel may not look inside' kernel/a.c '#include "../gc/base/own.h"' 'may not include'
refused 'a port may not look inside' arch/cpu/a.c '#include "../../gc/base/own.h"' 'may not include'
refused 'a system knows no CPU' ports/a.c '#include "../arch/cpu/trap.h"' 'may not include'
refused 'bare metal has no libc' ports/bare/a.c '#include <string.h>' 'not a freestanding'
refused 'the library may not include a port' gc/base/a.c '#include <cpu/trap.h>' 'may not include'
refused 'the library has no libc' gc/base/a.c '#include <string.h>' 'not a freestanding'
refused 'the library tests no CPU' gc/base/a.c '#ifdef __x86_64__' 'may not test __x86_64__'
refused 'the top level is fixed' NOTES.md 'notes' 'top level'

lower=include
for layer in $chain; do
    not_below "$lower" "$layer"
    write "gc/$layer/down.c" "#include \"$tree/gc/$lower/own.h\""
    lower=$layer
done
allowed 'a layer may include any below it' gc/compat/boehm/a.c '#include "../../base/own.h"'
not_below plan plan/small
not_below plan/incremental plan/generational
not_below plan/incremental plan/small
not_below plan/parallel plan/generational
not_below plan/generational plan/parallel
not_below plan/generational api
for layer in plan/incremental plan/parallel plan/generational api; do
    not_below plan/small "$layer"
done
not_below compat/include base
refused 'the search path hides no layer' gc/api/a.c '#include <gc.h>' 'not below gc/api'
refused 'a new folder needs a rule' gc/misc/a.c '' 'gc/misc has no rule'
refused 'so does a new plan' gc/plan/copying/a.c '' 'gc/plan/copying has no rule'
refused 'and no source lies outside the layers' gc/a.c '' 'gc has no rule'

allowed 'one file decides when marking ends' gc/plan/incremental/termination.c 'lull_changes.new_work = 0;'
refused 'no other clears its flags' gc/plan/incremental/a.c 'lull_changes.new_work = 0;' 'termination.c may'
refused 'or reads them' gc/api/a.c 'if (lull_changes.unbarriered)' 'termination.c may'
refused 'or takes their address' gc/api/a.c 'flags = &lull_changes;' 'termination.c may'

# link USER OWNER SYMBOL [ATTRIBUTE]: checks two objects, of which the first calls the second.
link() {
    write "build/gc/$1" "${4-} void $3(void); void user(void) { $3(); }"
    write "build/gc/$2" "void $3(void) {}"
    cc -c "$tree/build/gc/$1" -o "$tree/build/gc/$1.o" &&
        cc -c "$tree/build/gc/$2" -o "$tree/build/gc/$2.o" &&
        is_clean "$tree/build/gc/$1.o" "$tree/build/gc/$2.o"
}

# upward NAME USER OWNER SYMBOL [ATTRIBUTE]
upward() {
    name=$1
    shift
    fails "$name" "^gc/$1: may not refer to $3 of gc/$2" link "$@"
}

write gc/plan/incremental/parallel.h '/* Not lull_other(); */
void lull_share(void);'
write gc/plan/incremental/world.h 'void lull_stop(void);'
passes 'a call may go down' '^clean' link api/a.c heap/b.c lull_take
upward 'a declaration hides no upward call' heap/a.c plan/incremental/b.c lull_run
upward 'nor does a weak one' heap/a.c features/b.c lull_run '__attribute__((weak))'
upward 'nor a weak default' heap/a.c features/b.c lull_run '__attribute__((weak)) void lull_run(void) {}'
upward 'plans side by side do not call each other' plan/parallel/a.c plan/generational/b.c lull_run
passes 'parallel.h is implemented above' '^clean' link plan/incremental/a.c plan/parallel/b.c lull_share
passes 'so is world.h' '^clean' link plan/generational/a.c plan/parallel/b.c lull_stop
upward 'but only what they declare' plan/incremental/a.c plan/parallel/b.c lull_other
upward 'only by the parallel plan' plan/incremental/a.c features/b.c lull_share
upward 'and only for those who may include them' trace/a.c plan/parallel/b.c lull_stop
passes 'any layer may refer to the state' '^clean' link heap/a.c plan/incremental/b.c lull_state
finish
