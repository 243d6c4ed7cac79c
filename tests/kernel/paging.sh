#!/bin/sh
# paging.sh BUILD RUNNER...: collected page tables, on one CPU and on two.
# shellcheck source=tests/tap.sh
. tests/tap.sh

build=$1
shift
passes "idle time collects page tables, and forces no round" 'forced rounds: 0' \
    "$@" -icount shift=0,sleep=off -kernel "$build/kernel.elf" -append 'demo paging'
passes "so do two CPUs" '300 address spaces' \
    "$@" -smp 2 -accel tcg,thread=multi -kernel "$build/with-smp/kernel.elf" -append 'demo paging'
finish
