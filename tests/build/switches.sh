#!/bin/sh
# What the Makefile makes of each way to say yes or no. Nothing is built.
. tests/tap.sh
unset MAKEFLAGS MAKELEVEL DEBUG SMP SMALL FLOAT V INSTALL_PACKAGES

# Prints what the switches have turned on. The name of a command shows only under V.
# shellcheck disable=SC2016 # make and its shell expand these
effects() {
    make TARGET=riscv64 "$@" --eval 'effects: ; $(Q)echo $(sort $(filter -DLULL_DEBUG -DLULL_SMP \
        -DLULL_SMALL -mabi=lp64d,$(COMPILE))) install=$$INSTALL_PACKAGES' effects
}

# each VALUE
each() {
    effects DEBUG="$1" SMP="$1" SMALL="$1" FLOAT="$1" V="$1" INSTALL_PACKAGES="$1"
}

on='-DLULL_DEBUG -DLULL_SMALL -DLULL_SMP -mabi=lp64d'
for word in 1 yes Y true ON; do
    passes "$word turns each switch on" "^echo $on install=" each $word
    printf '%s\n' "$output" | grep -qx -- "$on install=yes"
    report $? "$word allows installing"
done
for word in 0 no N False off; do
    output=$(each $word 2>&1) && [ "$output" = install=no ]
    report $? "$word turns each switch off"
done
output=$(each '' 2>&1) && [ "$output" = install=yes ]
report $? "an empty value is the default"

for switch in DEBUG SMP SMALL FLOAT V INSTALL_PACKAGES; do
    fails "$switch refuses another word" "$switch must be yes or no.*'maybe'" effects $switch=maybe
done
fails "two words are refused" "SMP must be yes or no" effects SMP='yes no'
fails "several CPUs contradict SMP=no" "CPUS=2 needs SMP" effects CPUS=2 SMP=no

export DEBUG=yes
passes "the environment counts" "^-DLULL_DEBUG install" effects
passes "the command line overrules it" "^install" effects DEBUG=no
DEBUG='app:*'
fails "a refusal says where the value is from" "DEBUG must .* from the environment" effects
finish
