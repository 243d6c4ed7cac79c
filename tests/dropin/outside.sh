# shellcheck shell=sh
# Source this with TARGET and BUILD as the arguments. It leaves the script in an empty folder outside
# the checkout, with these programs beside it.
. tests/tap.sh

checkout=$PWD target=$1 build=$2
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM
outside=$scratch/dropin
cp -R tests/dropin tests/support "$scratch" && cd "$outside" || exit
export MAKEFLAGS='' PKG_CONFIG_PATH="$outside/prefix/lib/pkgconfig"

# CMake starts a process for each line of progress.
# shellcheck disable=SC2034 # for the scripts that source this
quiet=-DCMAKE_RULE_MESSAGES=OFF

lull_make() {
    make -s -C "$checkout" TARGET="$target" BUILD="$build" "$@"
}

# Into another place than where it is then used, since an installed tree may be moved.
install_lull() {
    lull_make install PREFIX="$outside/it's elsewhere" && mv "it's elsewhere" prefix
}

copy_sources() {
    mkdir lull && cp -R "$checkout/gc" "$checkout/arch" "$checkout/ports" "$checkout/linker" lull
}

# succeeds NAME COMMAND...: it exits 0.
succeeds() {
    tap_name=$1
    shift
    output=$("$@" 2>&1)
    report $? "$tap_name"
}

# suite NAME COMMAND...: it prints TAP, whose results count as this script's.
suite() {
    tap_name=$1
    shift
    output=$("$@" 2>&1)
    status=$?
    printf '%s\n' "$output" | sed 's/^/    /'
    output=
    report $status "$tap_name"
}
