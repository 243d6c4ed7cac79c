#!/bin/sh
# example.sh TARGET BUILD NAME: builds and runs a copy of examples/NAME, as its build file says.
# Most of the time would otherwise go on optimising, so that is turned off.
. tests/dropin/outside.sh
name=$3
cp -R "$checkout/examples/$name" example

from_dist() {
    lull_make dist DIST="$outside/example/lull" && make -C example run OPT=-O0
}

from_install() {
    install_lull && make -C example run OPT=-O0
}

with_plugin() {
    install_lull && lull_make install-plugin PREFIX="$outside/prefix" &&
        make -C example run OPT=-O0 TARGET="$target"
}

from_git() {
    copy_sources && git -C lull init -q -b main && git -C lull add . &&
        git -C lull -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
            commit -qm sources &&
        cmake "$quiet" -S example -B out --toolchain "$outside/example/cortex-m3.cmake" \
            -DLULL_URL="file://$outside/lull" && cmake --build out --target run
}

case $name in
superloop) passes 'from the single file' '^4000 readings, none damaged, [1-9][0-9]* cycles' from_dist ;;
efi) passes 'from the single file' '200 tables built, the last intact, [1-9][0-9]* cycles' from_dist ;;
cxx)
    printf '%s\n' 'add_executable(indirect ../indirect.c)' \
        'target_link_libraries(indirect lull::malloc)' >>example/CMakeLists.txt
    passes 'by FetchContent' '^500 devices plugged in, 49[0-9] powered down' from_git
    cmake --build out --target indirect >/dev/null
    passes 'lull::malloc replaces malloc' ' lull_malloc_for$' arm-none-eabi-nm out/indirect
    ;;
duktape)
    passes 'from an installed copy' '^[1-9][0-9]* cycles, 0 forced, [0-9]+ KiB' with_plugin
    printf '%s\n' "$output" | grep -q '^sum 1999000'
    report $? 'the script gets the right answer'
    ;;
hobby-kernel)
    passes 'from an installed copy' '^all lists intact' from_install
    printf '%s\n' "$output" | grep -Eq '^ *ok [0-9]+ each register of a preempted thread[^#]*$'
    report $? 'its port passes the self-test with threads'
    [ "$(wc -l <example/port.c)" -lt 60 ]
    report $? 'its port has under 60 lines'
    ;;
*) report 1 "there is no example named $name" ;;
esac
finish
