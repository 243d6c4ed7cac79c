#!/bin/sh
# builds.sh FOLDER: each way to build the small plan gives a working program, and what the plan
# lacks is refused by name.
. tests/tap.sh

out=$PWD/$1
case $1 in /*) out=$1 ;; esac
program=tests/small/programs/tiny_heap.c
served='^1024 bytes: 20000 messages'
unset MAKEFLAGS MAKELEVEL
rm -rf "$out/dist" "$out/prefix"

from_one_file() {
    make dist DIST="$out/dist" &&
        gcc -Os -Wall -Wextra -Werror -DLULL_SMALL -I"$out/dist" -c "$out/dist/lull.c" \
            -o "$out/lull.o" &&
        gcc -O2 -I"$out/dist" $program "$out/lull.o" -o "$out/one-file" && "$out/one-file"
}

# shellcheck disable=SC2086 # the flags are several words
installed() {
    make install TARGET=host SMALL=1 OPT=-O0 SYMBOLS= BUILD="$out/lib" PREFIX="$out/prefix" &&
        flags=$(PKG_CONFIG_PATH=$out/prefix/lib/pkgconfig pkg-config --cflags --libs lull) &&
        gcc -include lull/inline.h $program $flags -o "$out/installed" && "$out/installed"
}

with_cmake() {
    cmake -S tests/small/programs -B "$out/cmake" -DLULL_SMALL=ON &&
        cmake --build "$out/cmake" && "$out/cmake/tiny_heap"
}

compile_with() {
    gcc -fsyntax-only -DLULL_SMALL "$1" -I"$out/dist" "$out/dist/lull.c"
}

link_call_of() {
    echo "void $1(void); int main(void) { $1(); }" | gcc -xc - -xnone "$out/lull.o" -o "$out/lacking"
}

passes "the single file with -DLULL_SMALL serves a tiny heap" "$served" from_one_file
passes "so does the installed library, through pkg-config" "$served" installed
passes "so does CMake's LULL_SMALL" "$served" with_cmake
fails "LULL_SMP is refused by name" "error.*without LULL_SMP" compile_with -DLULL_SMP
fails "LULL_DEBUG is refused by name" "error.*without LULL_DEBUG" compile_with -DLULL_DEBUG
for name in lull_new lull_step lull_add_memory lull_add_root_slots lull_stackless_begin \
    lull_inhibit_collection; do
    fails "$name does not link" "undefined reference to .$name" link_call_of $name
done
finish
