# shellcheck shell=sh
# For tests written in shell: source this, report each test, and end with `finish`.

tap_count=0
tap_failures=0

# report STATUS NAME: shows $output if the test failed.
report() {
    tap_count=$((tap_count + 1))
    if [ "$1" = 0 ]; then
        echo "ok $tap_count $2"
    else
        tap_failures=$((tap_failures + 1))
        printf '%s\n' "${output-}" | sed 's/^/# /'
        echo "not ok $tap_count $2"
    fi
}

# passes NAME PATTERN COMMAND...: the command exits 0, and prints a line that matches.
passes() {
    tap_name=$1 tap_pattern=$2
    shift 2
    output=$("$@" 2>&1) && printf '%s\n' "$output" | grep -Eq -- "$tap_pattern"
    report $? "$tap_name"
}

# fails NAME PATTERN COMMAND...: the same, but it exits non-zero.
fails() {
    tap_name=$1 tap_pattern=$2
    shift 2
    ! output=$("$@" 2>&1) && printf '%s\n' "$output" | grep -Eq -- "$tap_pattern"
    report $? "$tap_name"
}

finish() {
    echo "1..$tap_count"
    [ "$tap_failures" = 0 ]
}
