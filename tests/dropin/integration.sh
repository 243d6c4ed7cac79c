#!/bin/sh
# integration.sh TARGET BUILD: each way in, from a Linux program.
# shellcheck disable=SC2046,SC2086 # flags are lists of words
. tests/dropin/outside.sh

strict='-Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wcast-qual'

# run COMPILER ARGUMENTS...
run() {
    "$@" -o program && ./program
}

by_cmake() {
    copy_sources && cp cmake/CMakeLists.txt . && cmake $quiet -S . -B out >/dev/null &&
        cmake --build out >/dev/null && out/boehm && out/first
}

# headers COMPILER FLAGS...: each compiles alone. Warnings in a header are not hidden under -I.
headers() {
    for header in prefix/include/*.h prefix/include/lull/*.h prefix/include/lull-gc/gc/gc.h; do
        echo "#include \"$header\"" >"only-$(basename "$header" .h).c"
        echo 'typedef int not_empty;' >>"only-$(basename "$header" .h).c"
    done
    "$@" $strict -ffreestanding -Iprefix/include -fsyntax-only only-*.c
}

defines_none_of_the_layers() {
    ! nm --defined-only "$@" | grep -E ' (malloc|GC_malloc)$'
}

fails 'install wants a prefix' 'say where to install' lull_make install
succeeds 'make install' install_lull
version=$(pkg-config --modversion lull)
greeting="^Lull $version, headers $version\$"
lull=$(pkg-config --cflags --libs lull)
lull_gc=$(pkg-config --cflags --libs lull-gc)
passes 'an installed copy works, and knows its version' "$greeting" run gcc first.c $lull

succeeds 'make dist' lull_make dist DIST="$outside/dist"
succeeds 'the single file compiles with no flags' gcc -Werror -Wall -Wextra -c dist/lull.c
passes 'the single file works' "$greeting" run gcc -Idist first.c lull.o
passes 'and as a debug build for 32 bits, by clang' "$greeting" run clang -Werror -Wall -DLULL_DEBUG \
    -m32 -idirafter /usr/include/x86_64-linux-gnu -Idist first.c dist/lull.c
fails 'it refuses a CPU that it does not know' 'does not know this CPU' \
    clang --target=mips-none-elf -ffreestanding -Idist -E dist/lull.c -o /dev/null
succeeds 'the library has no malloc and no GC_malloc' \
    defines_none_of_the_layers lull.o prefix/lib/liblull.a
passes 'CMake, by add_subdirectory' "$greeting" by_cmake

for compiler in gcc clang; do
    succeeds "$compiler: the headers are clean as C11" headers $compiler -std=c11 -Wstrict-prototypes
    succeeds "$compiler: and as C++17" headers $compiler -x c++ -std=c++17
    succeeds "$compiler: so are those for C++ alone" $compiler -x c++ -std=c++17 $strict \
        -Iprefix/include -fsyntax-only prefix/include/lull.hpp prefix/include/lull/new.hpp
done

cxx="-std=c++17 -O2 -fno-exceptions -fno-rtti $strict"
suite 'classes in C++' run g++ $cxx -DMISTAKE=0 classes.cpp $lull
suite 'the same by clang' run clang++ $cxx -DMISTAKE=0 classes.cpp $lull
fails 'a derived class must list its fields' 'needs Fields of its own' \
    g++ $cxx -DMISTAKE=1 -Iprefix/include -fsyntax-only classes.cpp
fails 'a bare pointer is no field' 'no matching function.*describe' \
    g++ $cxx -DMISTAKE=2 -Iprefix/include -fsyntax-only classes.cpp

export GC_LOG_FILE=warnings
suite "gc.h on Boehm's library" run gcc -O2 boehm.c $(pkg-config --cflags --libs bdw-gc)
suite 'gc.h on lull-gc' run gcc -O2 boehm.c $lull_gc
suite 'gc.h from the single files' run gcc -Werror -Wall -Wextra -Idist boehm.c dist/lull-gc.c lull.o
fails 'gc.h has no threads on one CPU' 'needs Lull built with SMP=1' run gcc boehm_threads.c $lull_gc
fails 'code for several CPUs does not link with it' 'undefined.*built_with_LULL_SMP' \
    run g++ $cxx -DLULL_SMP -DMISTAKE=0 classes.cpp $lull
echo 'void GC_clear_roots(void); int main(void) { GC_clear_roots(); }' >unsupported.c
fails 'what it lacks does not link' 'undefined.*GC_clear_roots' run gcc unsupported.c $lull_gc
finish
