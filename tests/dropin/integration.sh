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

# Clang hides nothing across a call on x86-64, so its commands are read instead.
cmake_tells_clang() {
    CC=clang cmake -S . -B by-clang -DWITH_LTO=ON >/dev/null &&
        grep -q -- '-mllvm -disable-lsr' by-clang/CMakeFiles/hidden_loop.dir/flags.make &&
        grep -q -- '-plugin-opt=-disable-lsr' by-clang/CMakeFiles/hidden_loop.dir/link.txt &&
        ! grep -- -plugin-opt by-clang/CMakeFiles/first.dir/link.txt
}

# The library's bounds are those of the code that it has without the cure.
library_is_left_alone() {
    ! gcc -O2 -Idist -E dist/lull.c dist/lull-gc.c | grep 'pragma GCC optimize' &&
        ! grep -L -- -DLULL_NO_PRAGMA out/lull/gc/CMakeFiles/lull*.dir/flags.make | grep . &&
        ! grep ivopts out/lull/gc/CMakeFiles/lull*.dir/flags.make &&
        lull_make -n -W gc/api/alloc.c "$build/gc/api/alloc.c.o" | grep -q -- -DLULL_NO_PRAGMA
}

# After `headers`, which writes these files.
headers_bring_the_cure() {
    ! gcc -O2 -ffreestanding -Iprefix/include -MM only-*.c | tr -d '\\\n' | sed 's/only-[a-z]*\.o/\n&/g' |
        grep . | grep -v internal/compiler.h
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
succeeds 'it keeps the arrays of unchanged code in sight' out/hidden_loop
succeeds 'and tells clang to' cmake_tells_clang
succeeds 'no build changes how the library itself is optimised' library_is_left_alone

for compiler in gcc clang; do
    succeeds "$compiler: the headers are clean as C11" headers $compiler -std=c11 -Wstrict-prototypes
    succeeds "$compiler: and as C++17" headers $compiler -x c++ -std=c++17
    succeeds "$compiler: so are those for C++ alone" $compiler -x c++ -std=c++17 $strict \
        -Iprefix/include -fsyntax-only prefix/include/lull.hpp prefix/include/lull/new.hpp
done
succeeds 'each header brings the cure for hidden pointers' headers_bring_the_cure

fails 'GCC hides the array of a loop' '^[0-9]+ of 20 samples' \
    run gcc -Os hidden_loop.c $(pkg-config --libs lull-gc)
succeeds 'but not after a header' \
    run gcc -Os -Iprefix/include -include lull-gc/gc.h hidden_loop.c $(pkg-config --libs lull-gc)
succeeds 'nor with the flags of pkg-config' run gcc -Os -Werror hidden_loop.c $lull_gc
passes 'which reach clang too' '"-cc1".*"-disable-lsr"' clang -### -Werror -Os hidden_loop.c $lull_gc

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
