#!/bin/sh
# cpus.sh VERIFIERS test|soak: searches every state of the models of several CPUs.
# shellcheck source=tests/tap.sh
. tests/tap.sh
# shellcheck source=tests/spin/search.sh
. tests/spin/search.sh

models=$PWD/tests/spin
verifiers=$(realpath "$1")
size=$2

# take MODEL [OPTION]: with -E, a process that waits for ever is no error.
take() {
    subject=$1
    model=$models/$1.pml
    verifier=$verifiers/$1/pan
    room="${2-} -m20000 -w20"
    [ "$size" = test ] || room="${2-} -m200000 -w24"
    cd "$verifiers/$1" || exit # a failure leaves its trail here
}

# holds MOVES USES [VARIANT]
holds() {
    search "$1" "$2" "${3-}"
    found_nothing
    report $? "$subject holds in $1 moves${2:+ with $2}${3:+, even as $3}: $states states"
}

holds_in_soak() {
    [ "$size" = test ] || holds "$@"
}

# In a soak, Lull itself has to pass within the bounds that show the flaw.
fails_with() {
    search "$3" "$4" "$2"
    echo "$output" | grep -q "^pan:1: $1"
    report $? "the variant $2 of $subject fails"
    holds_in_soak "$3" "$4"
}

# breaks VARIANT MOVES USES, and likewise
breaks() { fails_with 'assertion violated' "$@"; }
hangs() { fails_with 'invalid end state' "$@"; }

take rounds -E
holds 1 'STRICT PLAIN THREAD ALLOCATE HANDLERS'
holds 1 'PLAIN THREAD COLLECTS'
holds 1 'THREAD SLEEPS'
holds 2 'STRICT THREAD COLLECTS AT_HAND'
holds 2 'STRICT THREAD SLEEPS AT_HAND'
holds 1 'STRICT THREAD SLEEPS THIRD AT_HAND'
holds 1 'STRICT THREAD SECOND THIRD AT_HAND'
holds 2 'PLAIN HANDLERS LATE'
holds 2 'HANDLERS THIRD'
holds_in_soak 2 'STRICT THREAD ALLOCATE LONGER'
holds_in_soak 2 'STRICT THREAD SLEEPS'
holds_in_soak 2 'PLAIN THREAD COLLECTS'
holds_in_soak 1 'PLAIN THREAD ALLOCATE HANDLERS SLEEPS COLLECTS'
holds_in_soak 3 'STRICT THREAD SLEEPS COLLECTS AT_HAND'
holds_in_soak 2 'STRICT THREAD SLEEPS THIRD AT_HAND'
holds_in_soak 2 'STRICT THREAD SECOND THIRD AT_HAND'
holds_in_soak 2 'STRICT THREAD SLEEPS LATE'
holds_in_soak 3 'PLAIN HANDLERS LONGER'

breaks NO_FIRST_HANDSHAKE 1 'STRICT THREAD'
breaks QUESTION_RELAXED 1 'STRICT THREAD'
breaks ANSWER_RELAXED 1 'STRICT THREAD'
breaks POINTER_RELAXED 2 'HANDLERS ALLOCATE THIRD'
breaks NO_BARRIER 1 'STRICT THREAD'
breaks BORN_WHITE 1 'STRICT THREAD ALLOCATE'
breaks BORN_MARKED_TOO_SOON 2 'STRICT PLAIN HANDLERS ALLOCATE THIRD'
breaks RUNNING_IS_SCANNED 0 'STRICT THREAD'
breaks OLD_SHOWING_COUNTS 2 'STRICT THREAD'
breaks NO_FENCE_BEFORE_SCAN 2 'STRICT THREAD COLLECTS AT_HAND'
breaks NO_FENCE_AFTER_SCAN 2 'STRICT THREAD COLLECTS AT_HAND'
breaks NO_FENCE_AFTER_NOTE 2 'STRICT THREAD COLLECTS AT_HAND'
breaks NOTE_BEFORE_SWITCH 1 'THREAD SLEEPS'
breaks SWITCH_RELAXED 1 'THREAD SLEEPS'
breaks STANDING_RELAXED 2 'THREAD COLLECTS AT_HAND'
breaks STACK_TOP_READ_AGAIN 1 'THREAD COLLECTS'
breaks RUNNING_LEAVES_QUIET 2 'PLAIN THREAD'
breaks NO_LAST_HANDSHAKE 1 'HANDLERS'
breaks ONE_LAST_HANDSHAKE 2 'HANDLERS'
breaks HANDLER_REPORTS_FIRST 1 'PLAIN HANDLERS'
breaks JOINS_WITHOUT_LOCK 2 'HANDLERS LATE'

holds_in_soak 2 'PLAIN THREAD COLLECTS' NO_FENCE_AT_ROUND
holds_in_soak 2 'PLAIN HANDLERS' NO_FENCE_AT_ROUND
holds_in_soak 2 'PLAIN THREAD COLLECTS' NO_FENCE_BEFORE_NOTE
holds_in_soak 2 'STRICT THREAD SLEEPS COLLECTS AT_HAND' NO_FENCE_BEFORE_NOTE
holds_in_soak 2 'PLAIN HANDLERS' NO_FENCE_IN_HANDLER

take parking
holds 2 ''
holds 3 'LATE LOSES'
holds 1 'THIRD'
holds_in_soak 3 ''
holds_in_soak 2 'THIRD LATE LOSES'
breaks ORDERS_READ_FIRST 2 ''
breaks QUESTION_BEFORE_ORDERS 1 ''
breaks ANSWER_BEFORE_STANDING 1 ''
breaks PARKED_ANSWER_RELAXED 1 ''
hangs WAITER_DOES_NOT_ANSWER 2 ''
hangs NO_LOOK_AFTER_UNLOCK 2 ''
hangs NO_REMINDER 2 'LOSES'
hangs NO_FENCE_BEFORE_INTERRUPT 1 ''
hangs ABSENT_CPU_IS_AWAITED 1 'LATE'

take gate
holds 2 'THIRD'
for variant in MARKING_ONLY_RELEASED GRAB_ONLY_ACQUIRES CLOSING_ONLY_RELEASED NO_WAIT_AFTER_GRAB \
    NO_WAIT_AFTER_CLOSING SLICE_END_RELAXED UNLOCK_RELAXED OPENING_RELAXED; do
    breaks $variant 1 ''
done

take row
holds 2 'THIRD'
for variant in WHITE_READ_UNLOCKED EDIT_UNLOCKED POSITION_MOVES_LATE POSITION_READ_EARLY \
    GREY_RELAXED KIND_READ_BEFORE_GREY TILE_UNLOCK_RELAXED; do
    breaks $variant 1 ''
done

take leaving
holds 3 ''
hangs DETACH_WAITS 1 ''
for variant in RELEASED_AT_ONCE NO_LOOK_AT_UNLOCK ASKS_BEFORE_IT_LEAVES; do
    breaks $variant 1 ''
done
finish
