#!/bin/sh
# elsewhere.sh host BUILD CLANG OTHER_CLANG: the slower ways to use the plugin, each of which builds it
# or the library again.
# shellcheck disable=SC2317,SC2086 # functions are called through others; flags are split
. tests/dropin/outside.sh
clang=$3 other=$4
cp "$checkout"/tests/plugin/*.[ch]* "$checkout/tests/plugin/CMakeLists.txt" . || exit
plugin=-fplugin=dist/build/plugin/lull-plugin.so
compile="$clang -O2 -DLULL_NO_PRAGMA -Idist $plugin"

from_dist() {
    lull_make dist DIST="$outside/dist" && make -s -C dist -f plugin/plugin.mk CC=$clang
}

with_single_file() {
    $compile -c dist/lull.c "$@" && $compile -Wl,-Map=map shuffle.c trade.c lull.o "$@" -o program &&
        dist/lull-check-image program map && ./program
}

succeeds 'the plugin builds from make dist' from_dist
fails 'another clang is told what to do' 'built for clang .*, but this compiler is .*clang version' \
    $other $plugin -c trade.c
passes 'Lull itself may be compiled with it' '^0 lost' with_single_file
passes 'so may the small plan' '^0 lost' with_single_file -DLULL_SMALL
passes 'and the library for several CPUs' '^0 lost' with_single_file -DLULL_SMP -pthread
fails 'whose flag a program for one CPU does not find' 'without_LULL_SMP' $compile shuffle.c trade.c lull.o

by_cmake() {
    copy_sources && cp -R "$checkout/plugin" "$checkout/tools" lull &&
        CC=$clang cmake $quiet -S . -B out >/dev/null && cmake --build out --target whole && out/whole
}
passes 'it is one more target for CMake' '^0 lost' by_cmake
fails 'where a forgotten file fails the build' 'built without.*: trade' cmake --build out --target partial

# Clang checks its own code only on request.
is_sound() {
    for level in 0 1 2 3 s z; do
        $compile -O$level -w -fcxx-exceptions "$@" -S -emit-llvm -o code.ll &&
            $clang -O$level -w "$1" -c code.ll -o code.o -Xclang -disable-llvm-passes || return
    done
}
forms=$checkout/tests/preempt/forms
for cpu in x86_64-none-elf i386-none-elf thumbv6m-none-eabi thumbv7em-none-eabihf aarch64-none-elf \
    riscv32-none-elf riscv64-none-elf; do
    for file in "$forms/forms.c" "$forms/forms.cpp"; do
        succeeds "$cpu: ${file##*/} gives valid code at every level" is_sound --target=$cpu -ffreestanding "$file"
    done
done
for cpu in skylake-avx512 core2; do
    succeeds "so does C++ with its library and exceptions, for $cpu" is_sound -march=$cpu -std=c++20 library.cpp
done

run_library() {
    $compile --driver-mode=g++ -std=c++20 "$@" library.cpp "$checkout/$build/liblull.a" -o program && ./program
}
passes 'which also runs' '^intact' run_library
passes 'at -O0 too' '^intact' run_library -O0
finish
