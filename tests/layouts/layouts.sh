#!/bin/sh
# layouts.sh LIBRARY: what the compiler refuses in a layout, and what the linker leaves out.
. tests/tap.sh
library=$1
program=$(mktemp)
trap 'rm -f "$program"' EXIT

# source_with ENTRIES: a program that allocates one object with these entries in its table.
source_with() {
    cat <<END
#include <lull/foreign.h>
#include <lull/weak.h>
struct s {
    struct opaque *pointer; void *pointers[2]; void **vector;
    long number; double real; char text[sizeof(void *)]; uintptr_t tagged; unsigned short length;
    LULL_WEAK_PTR(struct s) weak;
    struct __attribute__((packed)) { char c; void *pointer; } packed;
    void *tail[];
};
static const struct lull_field fields[] = {$1};
static const struct lull_type type = {LULL_LAYOUT(struct s, fields)};
int main(void) { return !lull_new(&type); }
END
}

# compile ENTRIES COMPILER...
compile() {
    entries=$1
    shift
    source_with "$entries" | "$@" -Wall -Werror -Igc/include -fsyntax-only - && echo compiled
}

right='LULL_REF(struct s, pointer), LULL_REFS(struct s, pointers), LULL_WEAK(struct s, weak),
    LULL_VECTOR_REFS(struct s, vector, length), LULL_TAGGED(struct s, tagged, 1, 0),
    LULL_NESTED_ARRAY(struct s, pointers, &lull_ref_type), LULL_TRAILING_REFS(struct s, tail)'
passes "g++ takes a right table" compiled compile "$right" g++ -xc++
for cc in gcc clang; do
    passes "$cc takes a right table" compiled compile "$right" $cc -xc -std=c11 -Wextra
    while IFS='|' read -r entry why; do
        fails "$cc refuses $entry" "error.*$why" compile "$entry" $cc -xc -std=c11
    done <<END
LULL_REF(struct s, number)|not a pointer
LULL_REF(struct s, text)|not a pointer
LULL_REF(struct s, packed.pointer)|misaligned
LULL_REFS(struct s, vector)|not an array
LULL_REFS(struct s, text)|not a pointer
LULL_TRAILING_REFS(struct s, pointers)|not a flexible array
LULL_VECTOR_REFS(struct s, vector, real)|a length is
LULL_TAGGED(struct s, tagged, 255, 0)|tags lie within
LULL_TAGGED(struct s, length, 1, 0)|as wide as a pointer
LULL_WEAK(struct s, pointer)|
END
done

# features ENTRIES: the optional parts that such a program links.
features() {
    source_with "$1" | gcc -xc -Igc/include - -xnone "$library" -Wl,--gc-sections -o "$program" &&
        nm "$program" | grep -Eo 'lull_([a-z_]*_kind|note_make|ending_set|feature_start)$' |
        sort | tr '\n' ' '
    echo .
}
passes "plain pointers link no other feature" '^\.$' features 'LULL_REF(struct s, pointer)'
passes "a vector links only itself" '^lull_vector_kind \.$' \
    features 'LULL_VECTOR_REFS(struct s, vector, length)'
finish
