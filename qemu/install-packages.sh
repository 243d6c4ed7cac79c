#!/bin/sh
# Makes sure of the tools that a goal needs. Each argument is a Debian package, as `package` or
# `package:command`; a package whose command is already on the PATH is left alone.
set -eu

is_debian() {
    command -v dpkg-query >/dev/null && command -v apt-get >/dev/null
}

is_installed() {
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

packages=
commands=
for need in $(printf '%s\n' "$@" | sort -u); do
    package=${need%%:*}
    case $need in
    *:*)
        command -v "${need#*:}" >/dev/null && continue
        commands="$commands ${need#*:}"
        ;;
    *) is_installed "$package" && continue ;;
    esac
    case "$packages " in
    *" $package "*) ;;
    *) packages="$packages $package" ;;
    esac
done
[ -n "$packages" ] || exit 0

if ! is_debian; then
    if [ -z "$commands" ]; then
        echo "This is not Debian; assuming that you have the equivalents of:$packages" >&2
        exit 0
    fi
    echo "These tools are missing:$commands" >&2
    echo "Install your system's equivalents of the Debian packages:$packages" >&2
    exit 1
fi

if [ "${INSTALL_PACKAGES:-yes}" != yes ]; then
    echo "These packages are missing, and INSTALL_PACKAGES=$INSTALL_PACKAGES:$packages" >&2
    exit 1
fi

sudo=
if [ "$(id -u)" != 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "There is no sudo here. As root, run: apt-get install$packages" >&2
        exit 1
    fi
    sudo=sudo
fi
echo "Installing${sudo:+ with sudo} (INSTALL_PACKAGES=no prevents this):$packages" >&2
$sudo apt-get -qq update
# shellcheck disable=SC2086 # one word for each package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends --no-remove \
    $packages
