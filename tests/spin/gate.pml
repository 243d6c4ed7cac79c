/* Markers against the lock: gc/plan/parallel/markers.c. The first CPU takes the lock `moves` times, and may
 * open the gate while it has it. The others mark slices whenever they find that they may.
 *
 * The claims: the heap changes only while no marker runs, and each side sees all that the other
 * stored before. */

#define THIRD (uses & 1) /* CPU */

/* The known-wrong variants. */
#define MARKING_ONLY_RELEASED 1
#define GRAB_ONLY_ACQUIRES    2
#define CLOSING_ONLY_RELEASED 3
#define NO_WAIT_AFTER_GRAB    4
#define NO_WAIT_AFTER_CLOSING 5
#define SLICE_END_RELAXED     6
#define UNLOCK_RELAXED        7
#define OPENING_RELAXED       8

#define LOCKED     1
#define GATE_OPEN  2
#define HEAP       3
#define MARKING(c) (3 + (c))
#define LOADED(c)  (5 + (c)) /* stands for all of a marker's state */
#define PLACES     8
#define CPUS       3
#include "memory.pml"

#define WEAKENED(variant) (flaw == variant -> RELEASE : SEQUENTIAL)

/* What the latest stores were. */
byte heap;
bool loaded[CPUS], in_slice[CPUS];

proctype marker(byte cpu) {
    bool may;
end:
    do
    :: store(MARKING(cpu), true, WEAKENED(MARKING_ONLY_RELEASED));
       atomic { IN_TURN -> may = !memory[LOCKED] }
       atomic { may = may || memory[GATE_OPEN]; in_slice[cpu] = may; may = false }
       if
       :: atomic { in_slice[cpu] && ROOM ->
              assert(memory[HEAP] == heap);
              loaded[cpu] = !loaded[cpu];
              put(LOADED(cpu), loaded[cpu], RELAXED) }
       :: !in_slice[cpu]
       fi;
       atomic { ROOM -> in_slice[cpu] = false;
           put(MARKING(cpu), false, UNLESS(SLICE_END_RELAXED, RELEASE)) }
    od
}

inline gather(left_out) {
    flaw == left_out || (IN_TURN && !memory[MARKING(1)]);
    flaw == left_out || !memory[MARKING(2)]
}

#define IS_AT_REST(c) (!in_slice[c] && memory[LOADED(c)] == loaded[c])
inline change_heap() {
    atomic { ROOM -> assert(IS_AT_REST(1) && IS_AT_REST(2)); heap++; put(HEAP, heap, RELAXED) }
}

proctype holder(byte cpu) {
end:
    do
    :: atomic { moves && DRAINED -> moves--; put(LOCKED, true, WEAKENED(GRAB_ONLY_ACQUIRES)) }
       gather(NO_WAIT_AFTER_GRAB);
       change_heap();
       if
       :: store(GATE_OPEN, true, UNLESS(OPENING_RELAXED, SEQUENTIAL));
          store(GATE_OPEN, false, WEAKENED(CLOSING_ONLY_RELEASED));
          gather(NO_WAIT_AFTER_CLOSING);
          change_heap()
       :: skip
       fi;
       store(LOCKED, false, UNLESS(UNLOCK_RELAXED, RELEASE))
    od
}

init {
    atomic {
        set_up();
        run holder(0);
        run drain(0);
        run marker(1);
        run drain(1);
        if :: THIRD -> run marker(2); run drain(2) :: else fi
    }
}
