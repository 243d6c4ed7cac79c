# shellcheck shell=sh disable=SC2154,SC2034
# Runs $verifier, which was made from $model, with the options in $room. Sets $output and $states.

# The sum of the numbers that the model gives to some names.
sum_of() {
    total=0
    for name in $1; do
        value=$(sed -En "s/^#define $name +(\(uses & )?([0-9]+).*/\2/p" "$model")
        total=$((total + ${value:?the model has no $name}))
    done
    echo $total
}

# search MOVES USES FLAW
search() {
    moves=$1
    [ "$moves" = any ] && moves=$(sum_of NO_LIMIT)
    uses=$(sum_of "$2") && flaw=$(sum_of "$3") || exit
    # shellcheck disable=SC2086 # several options
    output=$(MOVES=$moves USES=$uses FLAW=$flaw "$verifier" -n $room 2>&1)
    states=$(echo "$output" | sed -En 's/^ *([0-9.e+]+) states, stored.*/\1/p')
}

found_nothing() {
    echo "$output" | grep -q 'errors: 0$' && ! echo "$output" | grep -Eq 'too small|not completed'
}
