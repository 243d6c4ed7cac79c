#!/bin/sh
# table.sh COLUMN COMMAND...: no call goes deeper than that column of docs/porting.md allows, by what
# the command prints.
# shellcheck source=tests/tap.sh
. tests/tap.sh

column=$1
shift
output=$("$@" 2>&1)
report $? "the calls run"

rows=$(awk -F'|' -v column="$column" '/^#/ { inside = /^## Stack/ }
    inside && $2 ~ /^ `/ && $(column + 2) ~ /[0-9]/ {
        split($2, parts, "`"); gsub(/[ ,]/, "", $(column + 2)); print parts[2] ":" $(column + 2) }' \
    docs/porting.md)
[ "$(echo "$rows" | grep -c :)" = "$(echo "$output" | grep -c '# depth ')" ]
report $? "the table has a row for each"

for row in $rows; do
    name=${row%:*} most=${row#*:}
    depth=$(echo "$output" | sed -n "s/^ *# depth $name \([0-9]*\).*/\1/p")
    [ "${depth:-$((most + 1))}" -le "$most" ]
    report $? "$name takes $depth bytes of at most $most"
done
finish
