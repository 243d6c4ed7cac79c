/* Lull's protocol on one CPU, over two cycles: gc/plan/incremental/ and the colours of gc/heap/row.h.
 *
 * Three objects have one field each, and lie in a row each. Two threads have a stack of two words,
 * scanned a word at a time. A thread may run between any two pieces of the collector's work, and a
 * handler between any two steps of anything. Each atomic block is one instruction of the real
 * thing, or runs with interrupts masked, or is a handler.
 *
 * The claims: the sweep frees nothing reachable, and leaves nothing marked. A run is set up from
 * the environment, so that one verifier serves them all; see check.sh. */

/* What the program does. */
#define STRICT   (uses & 1)
#define PLAIN    (uses & 2)   /* plain objects and a static range */
#define ALLOCATE (uses & 4)   /* and free */
#define HANDLERS (uses & 8)
#define REALLOC  (uses & 16)
#define MAILBOX  (uses & 32)  /* a word on the second thread's stack that others use too */
#define FORCE    (uses & 64)
#define SECOND   (uses & 128) /* the second thread runs */
#define BRIEF    (uses & 256) /* one cycle only */
#define AT_HAND  (uses & 512) /* one start only: the second thread holds both objects */
#define LIBRARY  (uses & 1024) /* strict, but the static range and plain objects have no barrier */

/* The known-wrong variants; 0 is Lull. */
#define FLAG_BEFORE_STORE     1
#define NO_BARRIER            2
#define BORN_WHITE            3
#define BORN_WHITE_IN_SWEEP   4
#define PLAIN_SCANNED_ONCE    5
#define NEWBORN_NOT_REVISITED 6
#define SWITCH_SPOILS_NOTHING 7
#define HANDLER_IS_SILENT     8
#define STALE_FLAG_SHADES     9
#define WHITEN_BEFORE_MOVING  10
#define COLOUR_BEFORE_BARRIER 11
#define FREED_RING_UNGUARDED  12
#define FIRST_ROUND_IS_CLEAN  13
#define SHADING_LEAVES_CLEAN  14
#define STACK_NOT_RESTARTED   15
#define COPY_NOT_SCANNED      16
#define FREE_LEAVES_CLEAN     17
#define FIRST_ROUND_GIVES_WAY 18
#define STATICS_NOT_SEEN_LAST 19
#define BLOCKS_NOT_SEEN_LAST  20
#define STACKS_NOT_SEEN_LAST  21

short uses;
byte flaw;
byte moves; /* that threads and handlers may still make, besides dropping a pointer */
#define NO_LIMIT 255

/* Every word that can hold a pointer. As a value, 0 is NULL and 1 to 3 are the objects. */
#define GUARDED_ROOT 0
#define FIELD(o)     (o)
#define STATIC_ROOT  4
#define FREED_RING   5
#define STACKS       6 /* two words of the first thread, two of the second, and its mailbox */
#define MAILBOX_WORD 10
#define WORDS        11
byte word[WORDS];

#define HOLE  0
#define TYPED 1
#define UNTYPED 2
byte kind[4];

/* Sets of objects. */
#define BIT(o) (1 << (o))
#define HAS(set, o) ((set) & BIT(o))
byte grey, black, grey_rows, plain_rows, candidates;
#define WHITE(o) (kind[o] != HOLE && !HAS(grey | black, o))

#define ALL_SWEPT 4
byte swept = ALL_SWEPT;
byte visit;
bool marking, locked, forced, may_give_way, finished;
bool spoilt, first, guarded_scanned, static_scanned;
bool clean; /* strict, and neither the barrier nor the marker has found anything in this round */
bool ran;   /* the owner of a half-scanned stack has run since the last piece */
byte have_run; /* a bit for each thread, since the last piece of its stack; only with LIBRARY */

/* A round goes through these in order. */
#define AT_PLAIN_OBJECTS 1
#define AT_STATIC_ROOT   4
#define AT_GUARDED_ROOTS 5
#define AT_STACKS        6
#define ALL_VISITED      WORDS
byte at;

#define ROUND_HOLDS (!spoilt || clean)
#define NOTHING_GREY (!(candidates | grey_rows | visit))

#define TARGET(w) BIT(word[w])
#define SHARED (TARGET(GUARDED_ROOT) | TARGET(STATIC_ROOT) | TARGET(MAILBOX_WORD))
#define ROOTED (SHARED | TARGET(FREED_RING) | TARGET(6) | TARGET(7) | TARGET(8) | TARGET(9))
#define STEP(set) ((set) | (HAS(set, 1) -> TARGET(1) : 0) | (HAS(set, 2) -> TARGET(2) : 0) | \
                   (HAS(set, 3) -> TARGET(3) : 0))
#define IS(w, o) (word[w] == (o))
#define REFERENCES(o) (IS(0, o) + IS(1, o) + IS(2, o) + IS(3, o) + IS(4, o) + IS(5, o) + \
                       IS(6, o) + IS(7, o) + IS(8, o) + IS(9, o) + IS(10, o))
#define NEEDS_BARRIER(w) ((STRICT && (!LIBRARY || (w) == MAILBOX_WORD)) || \
                          (w) == GUARDED_ROOT || ((w) <= 3 && kind[w] == TYPED))

hidden byte reach, scratch, target;

/* Nothing turns white during marking, so other candidates would only be popped and dropped. */
inline push(w) { if :: WHITE(word[w]) -> candidates = candidates | TARGET(w) :: else fi }

inline make_grey(o) { grey = grey | BIT(o); grey_rows = grey_rows | BIT(o) }

inline keep_plain(o) {
    if :: kind[o] == UNTYPED && !STRICT -> plain_rows = plain_rows | BIT(o) :: else fi
}

/* The masked step of the barrier. */
inline shade(o) {
    if
    :: (marking || flaw == STALE_FLAG_SHADES) && o && WHITE(o) ->
        make_grey(o);
        clean = clean && flaw == SHADING_LEAVES_CLEAN
    :: else
    fi
}

/* Grey, but in no row of the set: there is nothing in it to scan. */
inline be_born(o) {
    if :: kind[1] == HOLE -> o = 1 :: kind[2] == HOLE -> o = 2 :: kind[3] == HOLE -> o = 3 fi;
    if :: kind[o] = TYPED :: PLAIN -> kind[o] = UNTYPED fi;
    if
    :: o >= swept && flaw != BORN_WHITE && (marking || flaw != BORN_WHITE_IN_SWEEP) ->
        grey = grey | BIT(o);
        if :: !swept && flaw != NEWBORN_NOT_REVISITED -> keep_plain(o) :: else fi
    :: else
    fi
}
#define ROOM (kind[1] == HOLE || kind[2] == HOLE || kind[3] == HOLE)

/* Candidates and the sets of rows keep what they had. */
inline release(o) {
    kind[o] = HOLE;
    word[FIELD(o)] = 0;
    grey = grey & ~BIT(o);
    black = black & ~BIT(o);
    if :: visit == o -> visit = 0 :: else fi
}

/* What a white object pointed to may have been copied, and no scan will now find the original. */
inline free_from(w) {
    scratch = word[w];
    word[w] = 0;
    clean = clean && (!WHITE(scratch) || flaw == FREE_LEAVES_CLEAN);
    release(scratch)
}

/* Any shared root, or the field of one of `objects`. */
inline choose_word(w, objects) {
    if
    :: w = GUARDED_ROOT
    :: PLAIN -> w = STATIC_ROOT
    :: MAILBOX -> w = MAILBOX_WORD
    :: HAS(objects, 1) -> w = FIELD(1)
    :: HAS(objects, 2) -> w = FIELD(2)
    :: HAS(objects, 3) -> w = FIELD(3)
    fi
}

#define R0 (STACKS + 2 * self)
#define R1 (R0 + 1)
#define OWN (TARGET(R0) | TARGET(R1))

/* A step of a thread may follow one of the collector, and then there was a switch to it. */
#define MAY_RUN (!locked && !forced && !finished)
inline switch_in() {
    if
    :: marking && flaw != SWITCH_SPOILS_NOTHING ->
        spoilt = true;
        have_run = have_run | (LIBRARY -> BIT(self) : 0);
        ran = ran || (clean && at > R0 && at < ALL_VISITED && (self || at == R1))
    :: else
    fi
}
inline count_move() { moves = moves - (moves != NO_LIMIT) }
inline make_move() { count_move(); switch_in() }

inline copy_field(to, from) {
    scratch = from; target = to;
    word[FIELD(target)] = word[FIELD(scratch)]
}

proctype thread(bit self) {
    byte w;
    bool flag;
end:
    do
    :: d_step { MAY_RUN && word[R0] -> word[R0] = 0; switch_in() }
    :: d_step { MAY_RUN && word[R1] -> word[R1] = 0; switch_in() }
    :: d_step { MAY_RUN && moves && word[R0] != word[R1] ->
           w = word[R0]; word[R0] = word[R1]; word[R1] = w; w = 0; make_move() }
    :: atomic { MAY_RUN && moves -> choose_word(w, OWN);
           if :: word[R0] = word[w] :: word[R1] = word[w] fi; w = 0; make_move() }
    :: atomic { MAY_RUN && moves -> choose_word(w, OWN); word[w] = 0; w = 0; make_move() }

    /* A store. The value stays in R0 until it is shaded. */
    :: atomic { MAY_RUN && moves && word[R0] && flaw != FLAG_BEFORE_STORE ->
           choose_word(w, OWN); word[w] = word[R0]; make_move();
           flag = NEEDS_BARRIER(w) && flaw != NO_BARRIER; w = 0;
           if :: !flag -> goto end :: else -> flag = false fi }
end_1: atomic { MAY_RUN -> switch_in(); if :: !marking -> goto end :: else fi }
end_2: d_step { MAY_RUN -> switch_in(); shade(word[R0]) }
    :: atomic { MAY_RUN && moves && word[R0] && flaw == FLAG_BEFORE_STORE ->
           choose_word(w, OWN); shade(word[R0]); make_move() }
end_3: d_step { MAY_RUN -> word[w] = word[R0]; w = 0; switch_in() }

    :: atomic { MAY_RUN && moves && ALLOCATE && ROOM ->
           be_born(w); word[R0] = w; w = 0; make_move() }
    :: d_step { MAY_RUN && moves && ALLOCATE && word[R0] && REFERENCES(word[R0]) == 1 ->
           free_from(R0); make_move() }

    /* lull_realloc, from R1 to R0: the copy bypasses the barrier. */
    :: atomic { MAY_RUN && moves && REALLOC && ROOM && word[R1] && REFERENCES(word[R1]) == 1 ->
           be_born(w); word[R0] = w; w = 0; make_move() }
end_4: d_step { MAY_RUN -> switch_in(); copy_field(word[R0], word[R1]) }
end_5: d_step { MAY_RUN -> switch_in();
           if
           :: marking && flaw != COPY_NOT_SCANNED ->
               make_grey(word[R0])
           :: else
           fi }
end_6: d_step { MAY_RUN -> switch_in();
           if :: REFERENCES(word[R1]) == 1 -> free_from(R1) :: else fi }
    od
}

proctype handler() {
    byte from, to, o;
end:
    do
    :: atomic { moves && !finished ->
           count_move();
           choose_word(to, SHARED);
           if
           :: choose_word(from, SHARED); o = word[from]; word[from] = 0; word[to] = o;
              if
              :: shade(o)
              :: !NEEDS_BARRIER(to) ->
                  if
                  :: marking && flaw != HANDLER_IS_SILENT -> spoilt = true; clean = false
                  :: else
                  fi
              fi
           :: ALLOCATE && ROOM -> be_born(o); word[to] = o; shade(o)
           /* A free waits in a root slot until a thread carries it out. */
           :: ALLOCATE && word[to] && REFERENCES(word[to]) == 1 && !word[FREED_RING] ->
               o = word[to]; word[to] = 0; word[FREED_RING] = o;
               if :: flaw != FREED_RING_UNGUARDED -> shade(o) :: else fi
           fi;
           from = 0; to = 0; o = 0 }
    :: d_step { MAY_RUN && word[FREED_RING] -> free_from(FREED_RING) }
    od
}

inline begin_round() {
    spoilt = false;
    clean = STRICT && (!first || flaw == FIRST_ROUND_IS_CLEAN);
    ran = false;
    at = (first || STRICT -> AT_STATIC_ROOT : AT_PLAIN_OBJECTS)
}

inline mark(o) {
    candidates = candidates & ~BIT(o);
    if :: WHITE(o) -> black = black | BIT(o); clean = false; keep_plain(o); visit = o :: else fi
}

inline harvest(o) {
    grey_rows = grey_rows & ~BIT(o);
    if
    :: HAS(grey, o) -> grey = grey & ~BIT(o); black = black | BIT(o); keep_plain(o); visit = o
    :: else
    fi
}

inline scan_root(w, scanned, again) {
    if
    :: !scanned || again -> push(w); scanned = true; clean = clean && flaw == FIRST_ROUND_IS_CLEAN
    :: else
    fi
}

/* A clean round starts a stack again if its owner has run since the last piece. */
inline scan_stack() {
    if
    :: ran && clean && flaw != STACK_NOT_RESTARTED -> at = (at < STACKS + 2 -> STACKS : STACKS + 2)
    :: else
    fi;
    ran = false;
    have_run = have_run & ~BIT(at >= STACKS + 2);
    push(at)
}

inline scan_piece() {
    if
    :: at < AT_STATIC_ROOT ->
        if
        :: HAS(plain_rows & (grey | black), at) && kind[at] == UNTYPED &&
           flaw != PLAIN_SCANNED_ONCE -> push(FIELD(at))
        :: else
        fi
    :: at == AT_STATIC_ROOT -> scan_root(STATIC_ROOT, static_scanned, !STRICT)
    :: at == AT_GUARDED_ROOTS ->
        if :: !guarded_scanned -> push(FREED_RING) :: else fi;
        scan_root(GUARDED_ROOT, guarded_scanned, false)
    :: else -> scan_stack()
    fi;
    at++
}

#define IS_OVER (!ROUND_HOLDS && (at == ALL_VISITED || forced || !(first || STRICT)))

/* A forced round may give way only if a whole one came before it. */
inline force() {
    forced = true;
    clean = false;
    may_give_way = !first || flaw == FIRST_ROUND_GIVES_WAY
}

/* It also clears what no longer matters, so that more states are alike. */
inline end_marking() {
    marking = false; swept = 1; may_give_way = false;
    forced = false; spoilt = false; clean = false; first = false;
    guarded_scanned = false; static_scanned = false; at = 0; ran = false; plain_rows = 0;
    have_run = 0
}

/* The last pause, of gc/features/last_pause.c. */
inline look_at(w) { target = word[w]; shade(target) }
inline look_at_block(o) {
    if
    :: kind[o] == UNTYPED && !WHITE(o) && flaw != BLOCKS_NOT_SEEN_LAST -> look_at(FIELD(o))
    :: else
    fi
}
inline look_at_stack_word(w) {
    if
    :: HAS(have_run, w >= STACKS + 2) && flaw != STACKS_NOT_SEEN_LAST -> look_at(w)
    :: else
    fi
}

/* Only garbage points at what the sweep frees, and nothing reads that again. */
inline forget(o) { if :: IS(FIELD(o), at) -> word[FIELD(o)] = 0 :: else fi }

inline whiten() { grey = grey & ~BIT(at); black = black & ~BIT(at) }

proctype collector() {
    byte cycles;
    do
    :: cycles == (BRIEF -> 1 : 2) -> finished = true; break
    :: else ->
        d_step { locked = true; plain_rows = 0;
                 if :: flaw == COLOUR_BEFORE_BARRIER -> swept = 0 :: else -> marking = true fi }
        d_step { marking = true; swept = 0; first = true; begin_round(); locked = false }

        /* Each choice is the least that a slice can do. */
slices: do
        :: d_step { visit -> push(FIELD(visit)); visit = 0 }
        :: d_step { !visit && HAS(candidates, 1) -> mark(1) }
        :: d_step { !visit && HAS(candidates, 2) -> mark(2) }
        :: d_step { !visit && HAS(candidates, 3) -> mark(3) }
        :: d_step { !(visit | candidates) && HAS(grey_rows, 1) -> harvest(1) }
        :: d_step { !(visit | candidates) && HAS(grey_rows, 2) -> harvest(2) }
        :: d_step { !(visit | candidates) && HAS(grey_rows, 3) -> harvest(3) }
        :: d_step { FORCE && !forced -> force() }
        :: d_step { may_give_way -> forced = false; may_give_way = false }
        :: d_step { NOTHING_GREY -> locked = true }
           atomic {
               locked = false;
               if
               :: IS_OVER -> first = false; begin_round()
               :: !IS_OVER && at != ALL_VISITED -> scan_piece()
               :: !IS_OVER && at == ALL_VISITED && !grey_rows ->
                   if :: LIBRARY -> locked = true; break :: else -> end_marking(); goto sweep fi
               :: else
               fi }
        od;

        /* Handlers go on during the last pause. */
        atomic { if :: flaw != STATICS_NOT_SEEN_LAST -> look_at(STATIC_ROOT) :: else fi }
        d_step { look_at_block(1); look_at_block(2); look_at_block(3) }
        d_step { look_at_stack_word(6); look_at_stack_word(7); look_at_stack_word(8);
                 look_at_stack_word(9); look_at_stack_word(MAILBOX_WORD) }
        atomic { locked = false;
                 if :: ROUND_HOLDS && !grey_rows -> end_marking() :: else -> goto slices fi }

sweep:  do
        :: d_step { swept != ALL_SWEPT ->
               locked = true;
               at = swept;
               reach = ROOTED; reach = STEP(reach); reach = STEP(reach);
               if
               :: WHITE(at) ->
                   assert(!HAS(reach, at));
                   release(at);
                   forget(1); forget(2); forget(3)
               :: else
               fi }
           d_step { whiten(); swept = swept + (flaw != WHITEN_BEFORE_MOVING) }
           d_step { swept = at + 1; at = 0; locked = false }
        :: d_step { swept == ALL_SWEPT -> assert(!(grey | black)); cycles++ }
           break
        od
    od
}

/* Two objects lie anywhere, the second perhaps behind the first. */
init {
    byte w;
    atomic {
        c_code {
            now.uses = atoi(getenv("USES"));
            now.flaw = atoi(getenv("FLAW"));
            now.moves = atoi(getenv("MOVES"));
        };
        if :: kind[1] = TYPED :: PLAIN -> kind[1] = UNTYPED fi;
        kind[2] = TYPED;
        if
        :: !AT_HAND -> if :: choose_word(w, 0) :: w = STACKS + 1 fi
        :: SECOND -> w = STACKS + 3
        fi;
        word[w] = 1;
        if
        :: w = FIELD(1)
        :: !AT_HAND -> w = STACKS
        :: !AT_HAND && PLAIN && !word[STATIC_ROOT] -> w = STATIC_ROOT
        fi;
        word[w] = 2;
        w = 0;
        run collector();
        run thread(0);
        if :: SECOND -> run thread(1) :: else fi;
        if :: HANDLERS -> run handler() :: else fi
    }
}
