#!/bin/sh
# check.sh VERIFIER test|soak: searches every state of cycle.pml, for several kinds of program.
# shellcheck source=tests/tap.sh
. tests/tap.sh
# shellcheck source=tests/spin/search.sh
. tests/spin/search.sh

model=$PWD/tests/spin/cycle.pml
verifier=$(realpath "$1")
cd "$(dirname "$verifier")" || exit # a failure leaves its trail here

holds() {
    search "$1" "$2" ""
    found_nothing
    report $? "nothing is lost in $1 moves with $2: $states states"
}

# In a soak, Lull itself has to pass within the bounds that show the flaw.
breaks() {
    search "$2" "$3" "$1"
    echo "$output" | grep -q 'assertion violated'
    report $? "the variant $1 fails"
    [ "$size" = test ] || holds "$2" "$3"
}

size=$2
room='-E -m20000 -w21'
if [ "$size" = test ]; then
    holds 1 'PLAIN ALLOCATE HANDLERS REALLOC MAILBOX FORCE SECOND'
    holds 1 'STRICT PLAIN ALLOCATE HANDLERS REALLOC MAILBOX FORCE SECOND'
    holds 3 'PLAIN'
    holds 2 'ALLOCATE HANDLERS'
    holds any 'STRICT HANDLERS'
    holds 3 'STRICT SECOND'
    holds 3 'BRIEF STRICT PLAIN LIBRARY'
    holds 1 'STRICT PLAIN LIBRARY ALLOCATE HANDLERS FORCE SECOND'
else
    room='-E -m1000000 -w25'
    holds 2 'PLAIN ALLOCATE HANDLERS REALLOC MAILBOX FORCE SECOND'
    holds 2 'STRICT PLAIN ALLOCATE HANDLERS REALLOC MAILBOX FORCE SECOND'
    holds any 'PLAIN HANDLERS'
    holds 3 'PLAIN ALLOCATE HANDLERS'
    holds 5 'ALLOCATE HANDLERS'
    holds 5 'STRICT ALLOCATE HANDLERS'
    holds 4 'STRICT MAILBOX FORCE SECOND'
    holds any 'STRICT SECOND'
    holds 2 'STRICT PLAIN LIBRARY ALLOCATE HANDLERS FORCE SECOND'
    holds 4 'BRIEF STRICT PLAIN LIBRARY HANDLERS SECOND'
fi

breaks FLAG_BEFORE_STORE 1 'BRIEF'
breaks NO_BARRIER 1 'BRIEF'
breaks BORN_WHITE 1 'BRIEF ALLOCATE'
breaks BORN_WHITE_IN_SWEEP 1 'BRIEF ALLOCATE'
breaks PLAIN_SCANNED_ONCE 3 'BRIEF PLAIN'
breaks NEWBORN_NOT_REVISITED 3 'BRIEF PLAIN ALLOCATE'
breaks SWITCH_SPOILS_NOTHING 2 'BRIEF'
breaks HANDLER_IS_SILENT 1 'BRIEF PLAIN HANDLERS'
breaks STALE_FLAG_SHADES 1 'BRIEF'
breaks WHITEN_BEFORE_MOVING 1 'BRIEF ALLOCATE HANDLERS'
breaks COLOUR_BEFORE_BARRIER 2 'BRIEF ALLOCATE HANDLERS MAILBOX'
breaks FREED_RING_UNGUARDED 1 'BRIEF ALLOCATE HANDLERS'
breaks COPY_NOT_SCANNED 1 'BRIEF REALLOC'
breaks FIRST_ROUND_IS_CLEAN 2 'BRIEF STRICT MAILBOX'
breaks SHADING_LEAVES_CLEAN 5 'BRIEF AT_HAND STRICT SECOND'
breaks STACK_NOT_RESTARTED 3 'BRIEF STRICT'
breaks FIRST_ROUND_GIVES_WAY 2 'BRIEF STRICT MAILBOX FORCE'
breaks STATICS_NOT_SEEN_LAST 1 'BRIEF STRICT PLAIN LIBRARY'
breaks BLOCKS_NOT_SEEN_LAST 2 'BRIEF STRICT PLAIN LIBRARY'
breaks STACKS_NOT_SEEN_LAST 3 'BRIEF STRICT PLAIN LIBRARY'
[ "$size" = test ] || breaks FREE_LEAVES_CLEAN 7 'BRIEF AT_HAND STRICT REALLOC SECOND'
finish
