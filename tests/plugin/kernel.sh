#!/bin/sh
# kernel.sh IMAGE CONTROL RUNNER...: the kernel whose only barriers are the plugin's. The control,
# which may be '', has none.
# shellcheck disable=SC2317 # called through passes and fails
. tests/tap.sh
image=$1 control=$2
shift 2
runner=$*
stress='heap=64K gc set stress slice; demo'

boot() {
    # shellcheck disable=SC2086 # a command and its options
    $runner -kernel "$1" -append "$2"
}

# With a slice in each allocation, the demo rightly complains that idle time did not do most.
survives_stress() {
    boot "$1" "$stress" 2>&1 | awk '{ print } /^Bail out|# failed/ && !/idle_work/ { bad = 1 } END { exit bad }'
}

passes 'it boots in strict mode, and passes the self-test' '^ *strict on' boot "$image" 'gc set; selftest'
passes 'the demos lose nothing' '^ok . demo disk' boot "$image" 'heap=64K demo; demo chain; demo disk'
passes 'nor with threads running between any two slices' '100 times the heap' survives_stress "$image"
passes 'all of its portable code has been through the plugin' '^checked' \
    sh -c "tools/check_image.py $image $image.map '*/arch/*' '*/boot/*' && echo checked"
if [ -n "$control" ]; then
    passes 'nor do regions' '^ok . demo compact' boot "$image" 'demo generations; demo compact'
    fails 'without the plugin, it loses objects' 'has been (lost|overwritten)' survives_stress "$control"
fi
finish
