#!/bin/sh
# prepare.sh CLANG INSTALLER: makes sure that the plugin can be built for that compiler, or says what
# to do. The installer takes the names of Debian packages.
set -eu
clang=$1
install=$2

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

case $clang in
clang | clang-14 | clang-19) "$install" "$clang:$clang" ;;
esac
version=$("$clang" -dumpversion 2>/dev/null) ||
    fail "There is no compiler '$clang'." "Install clang 14 or 19, and name it: make plugin CC=clang-19"
"$clang" --version | grep -q 'clang version' ||
    fail "The plugin is for clang, and '$clang' is another compiler." \
        "Compile what stores heap pointers with clang 14 or 19; the rest can stay with GCC."
major=${version%%.*}
case $major in
14 | 19) ;;
*) fail "The plugin is for clang 14 or 19, but '$clang' is version $version." \
    "Use one of those, here and for your program: make plugin CC=clang-19" ;;
esac

include=$("$clang" -print-resource-dir)/../../../include
has_headers() {
    [ -f "$include/llvm/Passes/PassPlugin.h" ] && [ -f "$include/clang/Frontend/FrontendAction.h" ]
}
has_headers || "$install" "llvm-$major-dev" "libclang-$major-dev" || true
has_headers || fail "The headers of LLVM and clang $major are not in $(realpath -m "$include")." \
    "Install them; on Debian: apt-get install llvm-$major-dev libclang-$major-dev"
"$install" binutils:objcopy
