#!/bin/sh
# checks.sh CLANG PLUGIN LIBRARY SAMPLES: the plugin's messages, and what happens without it.
. tests/tap.sh
clang=$1 plugin=-fplugin=$2 library=$3 samples=$4
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM
program=$scratch/program

# compile COMPILER FILE FLAG...
compile() {
    case $2 in
    *.c) "$@" -std=c11 -iquote "$samples" ;;
    *cases*) "$@" -std=c++17 ;;
    *) "$@" -std=c++17 -fno-exceptions -fno-rtti -iquote "$samples" ;;
    esac
}
run() { compile "$@" "$library" -o "$program" && "$program" && echo ran; }

# Clang itself compares each message with the comment on its line.
for file in tests/checks/cases/*; do
    output=$(compile "$clang" "$file" -Igc/include "$plugin" -fsyntax-only -ferror-limit=0 \
        -Xclang -verify -Xclang -verify-ignore-unexpected=note 2>&1)
    report $? "the messages for $(basename "$file")"
done

fails 'an error stops the build, and has its file and line' \
    '^tests/checks/cases/packed.c:[0-9]+:[0-9]+: error: lull: ' \
    compile "$clang" tests/checks/cases/packed.c -Igc/include "$plugin" -c -o "$scratch/packed.o"
test ! -e "$scratch/packed.o"
report $? 'and leaves no object'

for file in tests/docs/derived/*; do
    name=$(basename "$file")
    passes "the samples in $name run, with Lull's headers as the system's" '^ran$' \
        run "$clang" "$file" -isystem gc/include -Wall -Wextra -Werror "$plugin"
    for compiler in "$clang" gcc; do
        fails "$name does not link by $compiler alone" 'undefined.*need_clang_with_lull_plugin' \
            run "$compiler" "$file" -Igc/include -Wall -Werror
    done
done
fails 'nor does it allocate, if the link is forced' 'bad layout: struct task' \
    run gcc tests/docs/derived/checks.c -Igc/include \
    -Wl,--defsym=lull_derived_layouts_need_clang_with_lull_plugin=0 -no-pie

passes "the example has no error" '^ran$' run "$clang" examples/cxx/main.cpp -Igc/include "$plugin"
finish
