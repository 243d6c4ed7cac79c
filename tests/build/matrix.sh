#!/bin/sh
# matrix.sh TARGET BUILD NM ARCHIVE COMPILER-LEVEL...: the library builds without a warning in each
# way, and needs nothing but its port. With NM as -, it may call a C library. LINK and RUN
# are for the cases of tests/garbage/, if the target can run them.
. tests/tap.sh
. tests/build/symbols.sh

target=$1 build=$2 nm=$3 archive=$4
shift 4
: "${1:?name at least one way to build}"

for way; do
    compiler=${way%-O*} level=-${way##*-}
    folder=$build/matrix/$way
    cases=$folder/tests/garbage/cases.c.o
    output=$(MAKEFLAGS='' make "$folder/$archive" "$cases" TARGET="$target" BUILD="$folder" \
        CC="$compiler" OPT="$level" SYMBOLS= CFLAGS=-Werror 2>&1)
    report $? "$compiler $level builds the library"
    if [ -n "${LINK-}" ]; then
        output=$(eval "$LINK $cases $folder/$archive -o $folder/garbage.elf" 2>&1 &&
            eval "$RUN $folder/garbage.elf" 2>&1)
        report $? "$compiler $level keeps no garbage"
    fi
    [ "$nm" = - ] && continue
    output=$(foreign_symbols "$nm" "$folder/$archive") && [ -z "$output" ]
    report $? "$compiler $level leaves only lull_port_* undefined"
done
finish
