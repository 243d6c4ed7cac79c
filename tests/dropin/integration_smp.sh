#!/bin/sh
# integration_smp.sh TARGET BUILD: each way in, from a Linux program with threads.
# shellcheck disable=SC2046,SC2086 # flags are lists of words
set -- "$1" "$2/with-smp"
. tests/dropin/outside.sh
export SMP=1 GC_LOG_FILE=warnings

strict='-Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wcast-qual'

# run COMPILER ARGUMENTS...
run() {
    "$@" -o program && ./program
}

by_cmake() {
    copy_sources && cp cmake/CMakeLists.txt . && cmake $quiet -DLULL_SMP=ON -S . -B out >/dev/null &&
        cmake --build out --target boehm >/dev/null && out/boehm
}

succeeds 'make install' install_lull
passes 'pkg-config tells of the build' '-DLULL_SMP' pkg-config --cflags lull-gc
lull=$(pkg-config --cflags --libs lull)
lull_gc=$(pkg-config --cflags --libs lull-gc)

suite "threads on Boehm's library" run gcc -O2 boehm_threads.c $(pkg-config --cflags --libs bdw-gc)
suite 'threads on lull-gc' run gcc -O2 boehm_threads.c $lull_gc
suite 'the rest of gc.h' run gcc -O2 -DGC_THREADS boehm.c $lull_gc
echo '#include <gc.h>
static void *body(void *arg) { return GC_MALLOC(1); }
int main(void) { pthread_t t; GC_INIT(); pthread_create(&t, 0, body, 0); pthread_join(t, 0); }' \
    >stranger.c
fails 'a thread that is not registered is told so' 'not registered' \
    run gcc -DGC_THREADS -DGC_NO_THREAD_REDIRECTS stranger.c $lull_gc

cxx="-std=c++17 -fno-exceptions -fno-rtti -DMISTAKE=0 $strict"
suite 'classes in C++' run g++ -O2 $cxx classes.cpp $lull
fails 'code for one CPU does not link' 'undefined.*built_without_LULL_SMP' \
    run g++ $cxx classes.cpp $lull -ULULL_SMP

succeeds 'make dist' lull_make dist DIST="$outside/dist"
suite 'threads from the single files' \
    run gcc -Werror -Wall -Wextra -DLULL_SMP -Idist boehm_threads.c dist/lull-gc.c dist/lull.c
suite 'threads by CMake' by_cmake
finish
