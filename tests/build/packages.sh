#!/bin/sh
# Runs qemu/install-packages.sh on pretended machines, whose PATH holds only what each test puts there.
. tests/tap.sh

machine=$(mktemp -d)
trap 'rm -rf "$machine"' EXIT
for tool in sort grep env; do
    ln -s "$(command -v $tool)" "$machine"
done

pretend() {
    printf '#!/bin/sh\n%s\n' "$2" >"$machine/$1"
    chmod +x "$machine/$1"
}

install() {
    env PATH="$machine" INSTALL_PACKAGES="${allowed:-yes}" qemu/install-packages.sh "$@" && echo finished
}

fails "elsewhere, missing tools are named" "tools are missing: cc9$" install gcc9:cc9 grep:grep

pretend id 'echo 1000'
pretend dpkg-query 'case "$*" in *present) echo installed ;; *) exit 1 ;; esac'
pretend apt-get 'echo "apt-get $*"'
fails "without sudo, the command for root is given" "apt-get install absent$" install absent

pretend sudo 'printf "sudo "; exec "$@"'
passes "a user installs what is missing by sudo" "^sudo apt-get .* install .*remove absent gcc9$" \
    install present absent gcc9:cc9 absent
passes "the packages are announced" "^Installing with sudo.*: absent$" install absent

pretend id 'echo 0'
passes "root needs no sudo" "^apt-get .* install .* absent$" install absent

pretend apt-get 'exit 100'
fails "a failed installation stops the build" "^Installing" install absent
passes "nothing is installed when nothing is missing" "^finished" install present grep:grep
allowed=no
fails "a variable turns installation off" "INSTALL_PACKAGES=no: absent$" install absent
finish
