#!/bin/sh
# refusals.sh BUILD BOOT...: the rarer reasons for a PC to stop its boot. BOOT lacks the image.
. tests/tap.sh

build=$1
shift
runner=$*

# stops NAME MESSAGE IMAGE COMMANDS OPTION...: any file will do as a module.
stops() {
    name=$1 message=$2 image=$3 commands=$4
    shift 4
    # shellcheck disable=SC2086 # the runner is several words
    fails "$name stops the boot" "^Bail out!.* $message" \
        $runner -kernel "$build/$image.elf" -initrd README.md -append "$commands" "$@"
}

stops "a command line at a wild address" "line is out of reach" damaged lost-line
stops "a list of modules at a wild address" "modules is out of reach" damaged lost-modules
stops "an endless list of modules" "4294967295 modules" damaged many-modules
stops "a module that wraps" "module 0 wraps" damaged endless-module
stops "a module where the other CPUs start" "other CPUs start" with-smp/damaged low-module
stops "a PC without a PIT" "no PIT" damaged help -M microvm,pit=off
finish
