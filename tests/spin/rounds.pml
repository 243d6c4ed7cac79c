/* One marking beside threads and handlers on other CPUs: gc/plan/parallel/stacks.c, and the two ends of
 * marking in world.c. The first CPU collects, and one or two others run the program.
 *
 * Three typed objects have one field each; the third is yet to be born. A stack has two words.
 * Colours change in one step and are seen at once, as the mask covers them. A CPU may answer,
 * switch threads or run a handler between any two steps of a thread.
 *
 * The claim: once marking has ended, nothing reachable is white. */

/* What the program does. */
#define STRICT   (uses & 1)
#define PLAIN    (uses & 2)   /* it has a static range */
#define ALLOCATE (uses & 4)
#define HANDLERS (uses & 8)
#define THREAD   (uses & 16)
#define SECOND   (uses & 32)  /* thread */
#define THIRD    (uses & 64)  /* CPU */
#define SLEEPS   (uses & 128) /* threads are switched out, and resume on any CPU */
#define COLLECTS (uses & 256) /* threads enter the collector, and leave it */
#define LATE     (uses & 512) /* the last CPU joins and leaves at any time */
#define LONGER   (uses & 1024) /* a third round */
#define AT_HAND  (uses & 2048) /* the first round is over, and missed what a thread holds */

/* The known-wrong variants. */
#define NO_FIRST_HANDSHAKE    1
#define QUESTION_RELAXED      2
#define ANSWER_RELAXED        3
#define NO_BARRIER            4
#define BORN_WHITE            5
#define BORN_MARKED_TOO_SOON  6
#define RUNNING_IS_SCANNED    7
#define OLD_SHOWING_COUNTS    8
#define NO_FENCE_BEFORE_SCAN  9
#define NO_FENCE_AFTER_SCAN   10
#define NO_FENCE_AFTER_NOTE   11
#define NOTE_BEFORE_SWITCH    12
#define SWITCH_RELAXED        13
#define STANDING_RELAXED      14
#define STACK_TOP_READ_AGAIN  15
#define RUNNING_LEAVES_QUIET  16
#define NO_LAST_HANDSHAKE     17
#define ONE_LAST_HANDSHAKE    18
#define HANDLER_REPORTS_FIRST 19
#define JOINS_WITHOUT_LOCK    20
#define POINTER_RELAXED       21

/* Variants that are not wrong on this memory: a neighbour of each gives the same order. */
#define NO_FENCE_AT_ROUND     22
#define NO_FENCE_BEFORE_NOTE  23
#define NO_FENCE_IN_HANDLER   24

/* Words that hold a pointer. As a value, 0 is NULL. Threads and their CPUs count from 1. */
#define FIELD(o)      (o)
#define GUARDED_ROOT  4
#define STATIC_ROOT   5
#define DEEP(t)       (4 + 2 * (t)) /* beyond the stack pointer of its last switch */
#define SHALLOW(t)    (5 + 2 * (t))
#define LAST_WORD     9

#define BARRIER       10
#define BORN_MARKED   11 /* the bank's `swept` is 0 */
#define BIRTH         12 /* the third object's bits: 0, or one of the next two */
#define AS_WHITE      1
#define AS_MARKED     2
#define SPOILT        13
#define UNCLEAN       14
#define QUESTION      15
#define ANSWERED(c)   (15 + (c))
#define JOINED(c)     (17 + (c))
#define CURRENT(c)    (19 + (c))
#define TAKEN(t)      (21 + (t)) /* the scheduler's */
#define COLLECTING(t) (23 + (t))
#define RAN(t)        (25 + (t))
#define ASKED(t)      (27 + (t))
#define SHOWN(t)      (29 + (t))
#define PLACES        32
#define CPUS          3
#include "memory.pml"

/* `moves` counts down as the program stores, copies, allocates, wakes a thread, enters the
 * collector or has a CPU join. Dropping a pointer, and all that follows from a move, are free. */
#define MOST_ROUNDS (LONGER -> 3 : 2)
byte round;
bool found; /* by the marker, in this round */

/* The last round has failed, so the search need not go on. */
#define IS_HOPELESS (round == MOST_ROUNDS && !ended && !buffers[0].length && memory[SPOILT] && \
                     (!STRICT || memory[UNCLEAN] || found))

#define BIT(o) (1 << (o))
#define HAS(set, o) ((set) & BIT(o))
byte grey, black;
bool allocated, ended;
#define WHITE(o) ((o) && !HAS(grey | black, o) && ((o) != 3 || memory[BIRTH] == AS_WHITE))

/* Where each thread is. */
#define MOVING  0
#define STORED  1 /* and has yet to test the barrier's flag */
#define SHADING 2
#define INSIDE  3 /* the collector */
#define LEAVING 4 /* it, and has yet to note the run */
byte doing[3];
bool sp_is_stale[3];
byte in_handler[CPUS]; /* the pointer in a handler's register */

/* The barrier's flag is loaded without order, so a CPU may find it off until it next acquires. */
bool knows[CPUS];
inline acquire() { knows[cpu] = memory[BARRIER] }
#define MAY_FIND_ON  (memory[BARRIER] && flaw != NO_BARRIER)
#define MAY_FIND_OFF (!knows[cpu] || !MAY_FIND_ON)

/* Taking the tile's lock waits for this CPU's own birth, which let it go. */
hidden byte target;
#define shade(o) atomic { !WAITS(BIRTH) -> target = o; make_grey() }
inline make_grey() {
    if :: !ended && WHITE(target) -> grey = grey | BIT(target); memory[UNCLEAN] = true :: else fi
}

inline be_born() {
    allocated = true;
    acquire();
    put(BIRTH, (memory[BORN_MARKED] && flaw != BORN_WHITE -> AS_MARKED : AS_WHITE), RELEASE)
}

/* A root, or the field of one of two objects. */
#define choose_word(w, one, other) if \
    :: w = GUARDED_ROOT \
    :: PLAIN -> w = STATIC_ROOT \
    :: one -> w = FIELD(one) \
    :: other -> w = FIELD(other) \
    fi
#define NEEDS_BARRIER(w) (STRICT || (w) != STATIC_ROOT)
#define ORDER_FOR(w) (NEEDS_BARRIER(w) -> UNLESS(POINTER_RELAXED, RELEASE) : RELAXED)

inline note_run() {
    atomic {
        fence(NO_FENCE_BEFORE_NOTE);
        store_and_fence(RAN(self), true, RELEASE, NO_FENCE_AFTER_NOTE)
    }
    atomic { store_and_fence(SPOILT, true, SEQUENTIAL, NO_FENCE_AFTER_NOTE); acquire() }
}

inline report_handler() {
    atomic { ROOM && (DRAINED || flaw == NO_FENCE_IN_HANDLER) -> put(SPOILT, true, SEQUENTIAL) }
    store(UNCLEAN, true, SEQUENTIAL)
}

#define HELD in_handler[cpu]
#define IS_JOINED LOAD(JOINED(cpu))
#define MAY_MOVE (self && doing[self] == MOVING && ROOM)
#define R0 LOAD(DEEP(self))
#define R1 LOAD(SHALLOW(self))

proctype processor(byte cpu, self) provided (!IS_HOPELESS) {
    byte w, v;
end:
    do
    /* The lock orders these two with all that the collector has done, and will do. */
    :: d_step { LATE && moves && !IS_JOINED && !buffers[0].length && flaw != JOINS_WITHOUT_LOCK ->
           moves--; acquire(); memory[ANSWERED(cpu)] = memory[QUESTION];
           memory[JOINED(cpu)] = true }
    :: d_step { LATE && cpu == 1 + (THIRD > 0) && IS_JOINED && !self && DRAINED ->
           memory[JOINED(cpu)] = false }
    :: d_step { LATE && moves && !IS_JOINED && ROOM && flaw == JOINS_WITHOUT_LOCK ->
           moves--; put(JOINED(cpu), true, SEQUENTIAL) }

    :: atomic { IS_JOINED && IN_TURN && ROOM && memory[QUESTION] != LOAD(ANSWERED(cpu)) ->
           acquire(); put(ANSWERED(cpu), memory[QUESTION], UNLESS(ANSWER_RELAXED, SEQUENTIAL)) }

    /* The thread shades its own context. */
    :: atomic { self && memory[ASKED(self)] != LOAD(SHOWN(self)) ->
           acquire(); v = memory[ASKED(self)] }
       shade(R0);
       shade(R1);
       atomic { ROOM -> put(SHOWN(self), v, RELEASE); v = 0 }

    :: atomic { SLEEPS && moves && !self && IS_JOINED && (!memory[TAKEN(1)] || !memory[TAKEN(2)]) ->
           if :: !memory[TAKEN(1)] -> self = 1 :: !memory[TAKEN(2)] -> self = 2 fi;
           moves--; memory[TAKEN(self)] = true }
       if :: flaw != NOTE_BEFORE_SWITCH -> store(CURRENT(cpu), self, SEQUENTIAL) :: else fi;
       if :: doing[self] != INSIDE -> note_run() :: else fi;
       if :: flaw == NOTE_BEFORE_SWITCH -> store(CURRENT(cpu), self, SEQUENTIAL) :: else fi;
       sp_is_stale[self] = doing[self] != INSIDE
    :: atomic { SLEEPS && self && ROOM ->
           sp_is_stale[self] = false; put(CURRENT(cpu), 0, UNLESS(SWITCH_RELAXED, SEQUENTIAL)) }
       atomic { ROOM -> put(TAKEN(self), false, RELEASE); self = 0 }

    :: d_step { COLLECTS && moves && MAY_MOVE ->
           moves--; doing[self] = INSIDE;
           put(COLLECTING(self), true, UNLESS(STANDING_RELAXED, RELEASE)) }
    :: d_step { self && doing[self] == INSIDE && ROOM ->
           doing[self] = LEAVING; put(COLLECTING(self), false, RELEASE) }
    :: self && doing[self] == LEAVING ->
       note_run();
       atomic { doing[self] = MOVING; sp_is_stale[self] = true }

    :: d_step { MAY_MOVE && R0 -> put(DEEP(self), 0, RELAXED) }
    :: d_step { MAY_MOVE && R1 -> put(SHALLOW(self), 0, RELAXED) }
    :: d_step { MAY_MOVE && moves && R1 && R0 != R1 -> moves--; put(DEEP(self), R1, RELAXED) }
    :: d_step { MAY_MOVE && moves && R0 && R0 != R1 -> moves--; put(SHALLOW(self), R0, RELAXED) }
    :: atomic { MAY_MOVE && moves -> moves--; choose_word(w, R0, R1);
           v = LOAD(w);
           if
           :: v && v != R0 -> put(DEEP(self), v, RELAXED)
           :: v && v != R1 -> put(SHALLOW(self), v, RELAXED)
           :: v -> put(w, 0, RELAXED)
           :: R0 && v != R0 ->
               put(w, R0, ORDER_FOR(w));
               doing[self] = (NEEDS_BARRIER(w) -> STORED : MOVING)
           :: else -> moves++
           fi;
           w = 0; v = 0 }
    :: d_step { self && doing[self] == STORED && MAY_FIND_OFF -> doing[self] = MOVING }
    :: d_step { self && doing[self] == STORED && MAY_FIND_ON -> doing[self] = SHADING; acquire() }
    :: atomic { self && doing[self] == SHADING && !WAITS(BIRTH) -> shade(R0); doing[self] = MOVING }
    :: d_step { ALLOCATE && !allocated && moves && MAY_MOVE && OWN.length + 2 <= DEPTH ->
           moves--; be_born(); put(SHALLOW(self), 3, RELAXED) }

    /* A handler moves a pointer, or stores a new one. */
    :: atomic { HANDLERS && moves && IS_JOINED && ROOM -> moves-- }
       if :: flaw == HANDLER_REPORTS_FIRST -> report_handler() :: else fi;
       atomic {
           if
           :: ALLOCATE && !allocated && ROOM -> be_born(); HELD = 3
           :: ROOM ->
               choose_word(w, LOAD(GUARDED_ROOT), LOAD(STATIC_ROOT));
               HELD = LOAD(w);
               if :: HELD -> put(w, 0, RELAXED); w = 0 :: else -> w = 0; moves++; goto end fi
           fi }
       atomic { ROOM -> choose_word(w, LOAD(GUARDED_ROOT), LOAD(STATIC_ROOT));
           put(w, HELD, ORDER_FOR(w)); v = NEEDS_BARRIER(w); w = 0 }
       if
       :: atomic { MAY_FIND_OFF && v -> HELD = 0; v = 0 }
       :: atomic { MAY_FIND_ON && !WAITS(BIRTH) -> acquire(); shade(HELD); HELD = 0; v = 0 }
       :: atomic { !v -> HELD = 0 }
          if :: flaw != HANDLER_REPORTS_FIRST -> report_handler() :: else fi
       fi
    od
}

/* A round goes through these in order. */
#define AT_STATIC_ROOT  0
#define AT_GUARDED_ROOT 1
#define AT_STACK(t)     (2 * (t))
#define ALL_VISITED     (SECOND -> 6 : (THREAD -> 4 : 2))
#define SCANNED         (at / 2) /* the thread */

byte at, candidate, visit;
bool first, inside, confirmed;
#define IS_CLEAN (STRICT && !LOAD(UNCLEAN) && !found)
#define ROUND_HOLDS (!LOAD(SPOILT) || IS_CLEAN)
#define IS_OVER (!ROUND_HOLDS && (at == ALL_VISITED || !(first || STRICT)))
#define HAS_ANSWERED(c) (!memory[JOINED(c)] || memory[ANSWERED(c)] == LOAD(QUESTION))
#define IS_ANSWERED (HAS_ANSWERED(1) && HAS_ANSWERED(2))

inline ask() {
    atomic {
        if
        :: DRAINED && flaw != QUESTION_RELAXED -> memory[QUESTION]++
        :: ROOM && flaw == QUESTION_RELAXED -> put(QUESTION, LOAD(QUESTION) + 1, RELAXED)
        fi
    }
}

inline look_at(c) {
    atomic { IN_TURN -> t = memory[CURRENT(c)] }
    atomic {
        ROOM ->
        if
        :: t && !memory[COLLECTING(t)] && flaw != RUNNING_LEAVES_QUIET ->
            put(SPOILT, true, SEQUENTIAL)
        :: else
        fi;
        t = 0
    }
}

inline begin_round() {
    store_and_fence(SPOILT, false, SEQUENTIAL, NO_FENCE_AT_ROUND);
    atomic {
        store_and_fence(UNCLEAN, first, SEQUENTIAL, NO_FENCE_AT_ROUND);
        round++; found = false; confirmed = false; at = 0; inside = false
    }
    look_at(1);
    if :: THIRD -> look_at(2) :: else fi
}

/* One word of a thread's stack. Without the fence after it, `ran` may be loaded before the word. */
inline scan_in_place() {
    atomic {
        if :: flaw == STACK_TOP_READ_AGAIN -> inside = memory[COLLECTING(SCANNED)] :: else fi;
        t = flaw == NO_FENCE_AFTER_SCAN && LOAD(RAN(SCANNED))
    }
    atomic {
        if
        :: at % 2 || inside || !sp_is_stale[SCANNED] -> candidate = memory[DEEP(SCANNED) + at % 2]
        :: else
        fi
    }
    atomic {
        fence(NO_FENCE_AFTER_SCAN);
        if :: flaw != NO_FENCE_AFTER_SCAN -> t = LOAD(RAN(SCANNED)) :: else fi;
        if
        :: t && IS_CLEAN -> at = AT_STACK(SCANNED); inside = false; t = 0;
           store(ASKED(SCANNED), round, RELEASE)
        :: else -> at++; inside = inside && at % 2; t = 0
        fi
    }
}

#define HAS_SHOWN (memory[SHOWN(SCANNED)] == round || \
                   (flaw == OLD_SHOWING_COUNTS && memory[SHOWN(SCANNED)]))

inline scan_thread() {
    if
    :: atomic { HAS_SHOWN -> at = AT_STACK(SCANNED + 1); inside = false }
    :: atomic { !HAS_SHOWN && at % 2 -> goto scan }
    :: atomic { !HAS_SHOWN && at % 2 == 0 ->
           store_and_fence(RAN(SCANNED), false, RELEASE, NO_FENCE_BEFORE_SCAN) }
       inside = memory[COLLECTING(SCANNED)];
       atomic { IN_TURN -> t = memory[CURRENT(1)] == SCANNED }
       if
       :: atomic { !inside && (t || memory[CURRENT(2)] == SCANNED) && flaw != RUNNING_IS_SCANNED ->
              t = 0;
              if
              :: LOAD(ASKED(SCANNED)) != round -> store(ASKED(SCANNED), round, RELEASE)
              :: else
              fi }
       :: else ->
scan:      scan_in_place()
       fi
    fi
}

hidden byte reach, word;
#define TARGET(w) BIT(memory[w])
#define STEP(set) ((set) | (HAS(set, 1) -> TARGET(1) : 0) | (HAS(set, 2) -> TARGET(2) : 0) | \
                   (HAS(set, 3) -> TARGET(3) : 0))
#define IS_KEPT(o) (!HAS(reach, o) || !WHITE(o))
#define IS_IDLE (!(candidate | visit | grey) && IN_TURN)

proctype collector(byte cpu) provided (!IS_HOPELESS) {
    byte t;
    store(BARRIER, true, RELEASE);
    if :: flaw == BORN_MARKED_TOO_SOON -> store(BORN_MARKED, true, RELEASE) :: else fi;
    if :: flaw != NO_FIRST_HANDSHAKE -> ask() :: else fi;
    begin_round();
    atomic { IN_TURN && IS_ANSWERED -> store(BORN_MARKED, true, RELEASE) }

end:
    do
    :: d_step { visit -> candidate = memory[FIELD(visit)]; visit = 0 }
    :: d_step { candidate ->
           if
           :: WHITE(candidate) -> black = black | BIT(candidate); found = true; visit = candidate
           :: else
           fi;
           candidate = 0 }
    :: d_step { !(candidate | visit) && grey ->
           visit = (HAS(grey, 1) -> 1 : (HAS(grey, 2) -> 2 : 3));
           grey = grey & ~BIT(visit); black = black | BIT(visit);
           confirmed = confirmed && flaw == ONE_LAST_HANDSHAKE }
    :: atomic { IS_IDLE && IS_OVER && round < MOST_ROUNDS -> first = false }
       begin_round()
    :: d_step { IS_IDLE && !IS_OVER && at <= AT_GUARDED_ROOT ->
           if
           :: at == AT_STATIC_ROOT && (first || !STRICT) -> candidate = memory[STATIC_ROOT]
           :: at == AT_GUARDED_ROOT && first -> candidate = memory[GUARDED_ROOT]
           :: else
           fi;
           at++ }
    :: IS_IDLE && !IS_OVER && at > AT_GUARDED_ROOT && at < ALL_VISITED -> scan_thread()
    :: atomic { IS_IDLE && !IS_OVER && at == ALL_VISITED && !confirmed -> confirmed = true }
       if :: flaw != NO_LAST_HANDSHAKE -> ask() :: else fi
    :: atomic { IS_IDLE && ROUND_HOLDS && at == ALL_VISITED && confirmed && IS_ANSWERED ->
           ended = true; break }
    od;

    /* At any time from here on. */
    atomic {
        !(buffers[0].length | buffers[1].length | buffers[2].length) ->
        reach = BIT(in_handler[1]) | BIT(in_handler[2]);
        for (word : GUARDED_ROOT .. LAST_WORD) { reach = reach | TARGET(word) }
        reach = STEP(reach); reach = STEP(reach);
        assert(IS_KEPT(1) && IS_KEPT(2) && IS_KEPT(3))
    }
}

/* Two objects lie anywhere, the second perhaps behind the first. Each thread starts on its CPU. */
init {
    byte w;
    atomic {
        set_up();
        first = !AT_HAND;
        round = !first;
        if :: first -> choose_word(w, 0, 0) :: THREAD -> w = SHALLOW(1) fi;
        memory[w] = 1;
        if :: w = FIELD(1) :: first && THREAD -> w = DEEP(1) :: SECOND -> w = DEEP(2) fi;
        memory[w] = 2;
        w = 0;
        memory[BARRIER] = !first;
        knows[1] = !first;
        knows[2] = !first;
        memory[JOINED(1)] = !LATE || THIRD;
        memory[JOINED(2)] = !LATE && THIRD;
        memory[CURRENT(1)] = (THREAD && memory[JOINED(1)] -> 1 : 0);
        memory[CURRENT(2)] = (SECOND && memory[JOINED(2)] -> 2 : 0);
        memory[TAKEN(1)] = !THREAD || memory[CURRENT(1)];
        memory[TAKEN(2)] = !SECOND || memory[CURRENT(2)];
        sp_is_stale[1] = memory[CURRENT(1)] > 0;
        sp_is_stale[2] = memory[CURRENT(2)] > 0;
        run collector(0);
        run drain(0);
        run processor(1, memory[CURRENT(1)]);
        run drain(1);
        if :: THIRD -> run processor(2, memory[CURRENT(2)]); run drain(2) :: else fi
    }
}
