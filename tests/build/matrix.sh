#!/bin/sh
# matrix.sh TARGET BUILD NM ARCHIVE COMPILER-LEVEL...: the library builds without a warning in each
# way, and needs nothing but its port. With NM as -, it may call a C library. LINK and RUN
# are for the cases of tests/garbage/, if the target can run them.
. tests/tap.sh

target=$1 build=$2 nm=$3 archive=$4
shift 4
: "${1:?name at least one way to build}"

foreign_symbols() {
    symbols=$("$nm" -g "$1") || return
    printf '%s\n' "$symbols" | awk '
        # The default port asks by weak names for what the C library and the linker may have.
        $1 == "w" && $2 ~ /^(_?sbrk|__malloc_sbrk_(start|base)|\.(startof|sizeof)\..*)$/ { next }
        $1 == "w" && $2 ~ /^__(start|stop)_lull_statics$/ { next }
        NF == 2 { wanted[$2] }
        NF == 3 { defined[$3] }
        END {
            if (!("lull_init" in defined)) print "lull_init is not defined"
            for (name in wanted) if (!(name in defined) && name !~ /^lull_port_/) print name
        }'
}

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
    output=$(foreign_symbols "$folder/$archive") && [ -z "$output" ]
    report $? "$compiler $level leaves only lull_port_* undefined"
done
finish
