#!/bin/sh
# Builds the README's program as the README says, and runs it. Usage: readme.sh BUILD
set -eu
fence='```'
sed -n "/^${fence}c\$/,/^$fence\$/p" README.md | grep -v "^$fence" >"$1/example.c"
echo 1..1
cc -Wall -Wextra -Werror -Igc/include "$1/example.c" "$1/liblull.a" -o "$1/example"
"$1/example"
echo ok 1 the_program_in_the_readme_runs
