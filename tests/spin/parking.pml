/* Questions, answers and parking: gc/plan/parallel/world.c, with the lock and the joining of CPUs.
 *
 * Each CPU runs a thread, and may take the lock for a job. `moves` counts the jobs, and the
 * interrupts that are lost.
 *
 * The claims: while one CPU has stopped the others, their threads stand still and it sees all that
 * they stored; and no CPU waits for ever. */

#define THIRD (uses & 1) /* CPU */
#define LATE  (uses & 2) /* the last CPU joins and leaves at any time */
#define LOSES (uses & 4) /* a thread takes an interrupt, and changes CPUs before it answers */

/* The known-wrong variants. */
#define ORDERS_READ_FIRST         1
#define QUESTION_BEFORE_ORDERS    2
#define ANSWER_BEFORE_STANDING    3
#define PARKED_ANSWER_RELAXED     4
#define WAITER_DOES_NOT_ANSWER    5
#define NO_LOOK_AFTER_UNLOCK      6
#define NO_REMINDER               7
#define NO_FENCE_BEFORE_INTERRUPT 8
#define ABSENT_CPU_IS_AWAITED     9

#define LOCKED        1
#define QUESTION      2
#define STOPS         3
#define ANSWERED(c)   (4 + (c))
#define JOINED(c)     (7 + (c))
#define INTERRUPT(c)  (10 + (c))
#define COLLECTING(c) (13 + (c))
#define HAS_STORED(c) (16 + (c))
#define MUST_SHOW(c)  (19 + (c))
#define PLACES        22
#define CPUS          3
#include "memory.pml"

#define LAST (THIRD -> 2 : 1)
#define NEXT (cpu == LAST -> 0 : cpu + 1)
bool stopped, has_stored[CPUS];

#define COUNTS(c) (memory[JOINED(c)] || (flaw == ABSENT_CPU_IS_AWAITED && c <= LAST))
#define OWES(c) (c != cpu && COUNTS(c) && memory[ANSWERED(c)] < awaited)
#define HAS_QUESTION (LOAD(JOINED(cpu)) && LOAD(ANSWERED(cpu)) != memory[QUESTION])
#define IS_ASKED (HAS_QUESTION || memory[MUST_SHOW(cpu)])
#define IS_ANSWERED (!OWES(0) && !OWES(1) && !OWES(2))

inline stand_still() {
    if :: stop && !LOAD(COLLECTING(cpu)) -> store(COLLECTING(cpu), true, RELEASE) :: else fi
}

inline answer() {
    do
    :: IN_TURN && (HAS_QUESTION || (stop && !memory[STOPS])) ->
        if
        :: flaw == ORDERS_READ_FIRST -> stop = memory[STOPS]; question = memory[QUESTION]
        :: else -> question = memory[QUESTION]; stop = memory[STOPS]
        fi;
        if :: flaw != ANSWER_BEFORE_STANDING -> stand_still() :: else fi;
        atomic {
            store(ANSWERED(cpu), question, UNLESS(PARKED_ANSWER_RELAXED, SEQUENTIAL));
            question = 0
        }
        stand_still();
        if
        :: !stop && LOAD(COLLECTING(cpu)) -> atomic { DRAINED -> memory[COLLECTING(cpu)] = false }
        :: else
        fi
    :: atomic { IN_TURN && !HAS_QUESTION && !stop -> memory[MUST_SHOW(cpu)] = false; break }
    od
}

/* Its interrupts are put off meanwhile, so a CPU that waits has to look for questions. */
inline lock() {
    do
    :: atomic { DRAINED && !memory[LOCKED] -> memory[LOCKED] = true; break }
    :: memory[LOCKED] && IS_ASKED && flaw != WAITER_DOES_NOT_ANSWER -> answer()
    od
}

/* An interrupt that comes while the CPU still counts as busy does nothing. */
inline unlock() {
    store(LOCKED, false, RELEASE);
    memory[INTERRUPT(cpu)] = false;
    if :: flaw != NO_LOOK_AFTER_UNLOCK -> answer() :: else fi
}

inline interrupt(c) {
    if :: OWES(c) -> store(INTERRUPT(c), true, RELAXED) :: else fi
}

inline ask() {
    atomic {
        DRAINED -> memory[QUESTION]++;
        awaited = memory[QUESTION];
        memory[ANSWERED(cpu)] = awaited
    }
    atomic { interrupt(0); interrupt(1); interrupt(2) }
}

/* Only a lost interrupt may need a reminder. */
#define IS_SILENT(c) (OWES(c) && !memory[INTERRUPT(c)])
#define MUST_REMIND (timeout && LOSES && flaw != NO_REMINDER && \
                     (IS_SILENT(0) || IS_SILENT(1) || IS_SILENT(2)))

#define STANDS(c) (c == cpu || !memory[JOINED(c)] || \
                   (memory[COLLECTING(c)] && memory[HAS_STORED(c)] == has_stored[c]))

#define STOP  1
#define ASK   2 /* and wait for the answers without the lock */
#define SHOW  3 /* the same, for a thread to shade itself */
#define JOIN  4
#define LEAVE 5

proctype processor(byte cpu) {
    byte job, question, awaited;
    bool stop;
end:
    do
    :: atomic { memory[INTERRUPT(cpu)] -> memory[INTERRUPT(cpu)] = false }
       answer()
    :: d_step { memory[INTERRUPT(cpu)] && LOSES && moves ->
           moves--; memory[INTERRUPT(cpu)] = false }
    :: d_step { cpu == LAST && LOAD(JOINED(cpu)) && !has_stored[cpu] && ROOM ->
           assert(!stopped); has_stored[cpu] = true; put(HAS_STORED(cpu), true, RELAXED) }
    :: atomic { moves -> moves--;
           if
           :: LOAD(JOINED(cpu)) -> if :: job = STOP :: job = ASK :: !LOSES && !LATE -> job = SHOW fi
           :: LOAD(JOINED(cpu)) && LATE && cpu == LAST -> job = LEAVE
           :: else -> job = JOIN
           fi }
       lock();
       if
       :: job == STOP ->
           if :: flaw != QUESTION_BEFORE_ORDERS -> store(STOPS, true, SEQUENTIAL) :: else fi;
           ask();
           if :: flaw == QUESTION_BEFORE_ORDERS -> store(STOPS, true, SEQUENTIAL) :: else fi;
           do
           :: atomic { IN_TURN && IS_ANSWERED ->
                  assert(STANDS(0) && STANDS(1) && STANDS(2)); stopped = true; awaited = 0; break }
           :: atomic { MUST_REMIND -> interrupt(0); interrupt(1); interrupt(2) }
           od;
           atomic { ROOM -> stopped = false; put(STOPS, false, SEQUENTIAL) }
       :: job == ASK -> ask()
       :: job == SHOW ->
           store_and_fence(MUST_SHOW(NEXT), true, RELEASE, NO_FENCE_BEFORE_INTERRUPT);
           store(INTERRUPT(NEXT), true, RELAXED)
       :: job == JOIN ->
           store(ANSWERED(cpu), memory[QUESTION], SEQUENTIAL);
           store(JOINED(cpu), true, SEQUENTIAL)
       :: job == LEAVE -> store(JOINED(cpu), false, SEQUENTIAL)
       fi;
       unlock();
       do
       :: atomic { IS_ANSWERED && !(job == SHOW && LOAD(MUST_SHOW(NEXT))) ->
              job = 0; awaited = 0; break }
       :: atomic { MUST_REMIND -> interrupt(0); interrupt(1); interrupt(2) }
       :: (job == ASK || job == SHOW) && IS_ASKED -> answer()
       od
    od
}

init {
    byte c;
    atomic {
        set_up();
        for (c : 0 .. LAST) {
            memory[JOINED(c)] = !LATE || c != LAST;
            run processor(c);
            run drain(c)
        }
    }
}
