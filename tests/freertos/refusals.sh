#!/bin/sh
# Each setting that cannot work stops the build, and is named. Usage: refusals.sh COMPILER FLAGS...
. tests/tap.sh

port=ports/freertos/lull-freertos.c
output=$("$@" -fsyntax-only $port 2>&1)
report $? "the tests' own settings are accepted"

for setting in configNUMBER_OF_CORES=2 configENABLE_MPU=1 configENABLE_TRUSTZONE=1 \
    portUSING_MPU_WRAPPERS=1 portSTACK_GROWTH=1 portSETUP_TCB portTASK_SWITCH_HOOK LULL_SMP \
    configMINIMAL_STACK_SIZE=128 tskKERNEL_VERSION_MAJOR=10 WITHOUT_THE_HEADER; do
    case $setting in
    tsk*) name=tskKERNEL_VERSION ;;
    WITHOUT*) name=lull/freertos.h ;;
    *) name=${setting%=*} ;;
    esac
    ! output=$("$@" -D"$setting" -fsyntax-only $port 2>&1) &&
        echo "$output" | grep -q "error: .*Lull.*$name"
    report $? "$setting is refused by name"
done
finish
