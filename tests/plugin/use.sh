#!/bin/sh
# use.sh host BUILD CLANG PLUGIN DEBUG_LIBRARY: the plugin as a user meets it.
# shellcheck disable=SC2317,SC2046,SC2086,SC2016 # called through others; split flags; a script in quotes
. tests/dropin/outside.sh
clang=$3 plugin=-fplugin=$checkout/$4 debug_library=$checkout/$5
major=$($clang -dumpversion | cut -d. -f1)
cp "$checkout"/tests/plugin/*.[ch] . || exit
compile="$clang -O2 -DLULL_NO_PRAGMA -I$checkout/gc/include"
library=$checkout/$build/liblull.a
check=$checkout/tools/check_image.py

# Each function has a call of the barrier if its name begins with `barrier`.
names_are_true() {
    $compile $plugin -w -S "$@" cases.c -o - | awk '
        /^(barrier|none)_[a-z_]*:/ { name = $1; has[name] = 0; count++ }
        /^lull[a-z_.]*:/ { name = "" }
        name && /lull_(stored|copy_by)/ { has[name] = 1 }
        END {
            for (name in has)
                if (has[name] != (name ~ /^barrier/)) { print name; wrong = 1 }
            exit wrong || count != 24
        }'
}

warns_where_marked() {
    $compile $plugin -c cases.c 2>&1 | sed -n 's/^cases.c:\([0-9]*\):.*gets no barrier.*/\1/p' >warned
    grep -n 'warns \*/' cases.c | cut -d: -f1 | diff - warned
}

succeeds 'the barrier goes only where a pointer can' names_are_true
succeeds 'at -Oz too' names_are_true -Oz
succeeds 'assembly that may write memory gets a warning, and a mask none' warns_where_marked
passes 'on several CPUs, the store has release order' 'stlr' \
    $compile $plugin --target=aarch64-none-elf -DLULL_SMP -S trade.c -o -
fails 'LULL_NO_BARRIER_IN_FILE exempts a file' '^0$' \
    sh -c "$compile $plugin -DLULL_NO_BARRIER_IN_FILE -S trade.c -o - | grep -c lull_stored"
fails 'an option that would drop the barrier is refused' 'cannot be inserted with -save-temps' \
    $compile $plugin -save-temps -c trade.c

$compile $plugin -c shuffle.c trade.c && gcc -O2 -c trade.c -o forgotten.o && ar rc old.a forgotten.o
link() {
    image=$1
    shift
    "$@" -Wl,--gc-sections,-Map=$image.map -o $image
}
link whole gcc shuffle.o trade.o $library
link partial gcc shuffle.o old.a $library
link by-lld $clang -fuse-ld=lld shuffle.o forgotten.o $library
link debugged gcc shuffle.o forgotten.o $debug_library
link innocent gcc shuffle.o trade.o $debug_library

passes 'a strict program with plain stores loses nothing' '^0 lost' ./whole
fails 'with one file forgotten, it does' '^[1-9][0-9]* lost' ./partial
passes 'the debug build names the place of that store' 'written unseen.*: .plain. 0x[0-9a-f]* \+8 points to' ./debugged
fails 'and finds none with the plugin' '^0$' sh -c './innocent 2>&1 | grep -c lull:'

gcc -O2 -fno-builtin -I"$checkout/gc/include" -c vendor.c
for language in c c++; do
    $compile $plugin -x $language -c by_value.c
    link by-value-$language gcc by_value.o vendor.o $library -Wl,--wrap=malloc
    succeeds "$language: a result survives a cycle that ends inside a callee with no barrier" ./by-value-$language
done
succeeds 'a move does not tear a pointer that is being copied into a local' ./by-value-c copy

succeeds 'the check passes a whole image' $check whole whole.map
fails 'and names a forgotten member of an archive' '^old.a\(forgotten.o\): built without.*: trade$' \
    $check partial partial.map
fails "from lld's map too" '^forgotten.o: built without.*: trade$' $check by-lld by-lld.map
echo old.a >list
for name in old.a 'forg*.o' trade @list; do
    succeeds "unless it is listed as $name" $check partial partial.map "$name"
done
fails 'another name does not excuse it' 'built without' $check partial partial.map trade.o
fails "another image's map is refused" 'not the map of this image' $check whole debugged.map
fails 'so is what is no image' 'no ELF file' $check whole.map whole.map
strip --strip-debug whole -o stripped && head -c 3000 whole >short
fails 'and a stripped one' 'stripped' $check stripped whole.map
fails 'and a damaged one' 'damaged' $check short whole.map
gcc -shared forgotten.o -o libold.so && link dynamic gcc shuffle.o -L. -lold $library
fails 'a shared library must be listed' '^libold.so: a shared library' $check dynamic dynamic.map

for lto in -flto -flto=thin; do
    $compile $lto $plugin -c shuffle.c trade.c && $compile $lto -c trade.c -o forgotten.o
    link whole $clang -O2 $lto -fuse-ld=lld shuffle.o trade.o $library
    link partial $clang -O2 $lto -fuse-ld=lld shuffle.o forgotten.o $library
    passes "$lto: nothing is lost, and the check passes" '^0 lost' sh -c "$check whole whole.map && ./whole"
    fails "$lto: a forgotten file cannot hide by being inlined" 'built without.*: trade$' \
        $check partial partial.map
done

by_pkg_config() {
    install_lull && lull_make install-plugin PREFIX="$outside/prefix" PLUGIN_CLANG=$clang &&
        link installed $clang -O2 shuffle.c trade.c $(pkg-config --cflags --libs lull-plugin) &&
        "$(pkg-config --variable=check_image lull-plugin)" installed installed.map && ./installed
}
passes 'it is one more package for pkg-config' '^0 lost' by_pkg_config

# A compiler of that version, whose headers are not installed.
pretend() {
    printf '#!/bin/sh\ncase $1 in -dumpversion) echo %s;; --version) echo clang version;; *) echo %s;; esac\n' \
        "$1" "$PWD/lib/clang/$1" >clang-other
    chmod +x clang-other
    lull_make plugin CC="$PWD/clang-other" INSTALLER=true
}
fails 'another version is told which to use' 'for clang 14 or 19, but .* is version 11' pretend 11.0.1
fails 'missing headers are named' 'apt-get install llvm-19-dev libclang-19-dev' pretend 19.1.7
fails 'GCC is told that the plugin is for clang' "built for clang $major, but" gcc $plugin -c trade.c
finish
