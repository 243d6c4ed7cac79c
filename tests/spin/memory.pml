/* Weakly ordered memory, for the models of several CPUs.
 *
 * A store waits in its CPU's buffer, where only that CPU sees it. Later loads pass it, and so do
 * later stores to other places. Loads keep their order, except where a model says otherwise.
 *
 * The includer defines CPUS and PLACES, and numbers its places from 1. Each process has `cpu`. */

/* A run is set up from the environment, so that one verifier serves them all; see cpus.sh. */
short uses;
byte flaw; /* a step that is left out or weakened; 0 is Lull */
byte moves;
inline set_up() {
    c_code {
        now.uses = atoi(getenv("USES"));
        now.flaw = atoi(getenv("FLAW"));
        now.moves = atoi(getenv("MOVES"));
    }
}

#define RELAXED    0
#define RELEASE    1 /* it passes no earlier store */
#define SEQUENTIAL 2 /* SHARED: nor does a later SHARED load pass it */
#define UNLESS(left_out, order) (flaw == left_out -> RELAXED : order)

#define DEPTH 4
typedef buffer { byte place[DEPTH]; byte value[DEPTH]; byte order[DEPTH]; byte length }
buffer buffers[CPUS];
byte memory[PLACES];

#define OWN buffers[cpu]
#define ROOM (OWN.length < DEPTH)
#define DRAINED (OWN.length == 0)
#define IS_AT(i, p) (OWN.place[i] == (p))
#define LOAD(p) (IS_AT(3, p) -> OWN.value[3] : (IS_AT(2, p) -> OWN.value[2] : \
                (IS_AT(1, p) -> OWN.value[1] : (IS_AT(0, p) -> OWN.value[0] : memory[p]))))
#define WAITS(p) (IS_AT(0, p) || IS_AT(1, p) || IS_AT(2, p) || IS_AT(3, p))

/* What a SHARED load waits for. */
#define IN_TURN (!((OWN.order[0] | OWN.order[1] | OWN.order[2] | OWN.order[3]) & SEQUENTIAL))

/* Needs ROOM. */
#define put(p, v, o) OWN.value[OWN.length] = v; OWN.order[OWN.length] = o; \
                     OWN.place[OWN.length] = p; OWN.length++

#define store(p, v, o) atomic { ROOM -> put(p, v, o) }
#define fence(left_out) (DRAINED || flaw == left_out)

/* A release or SHARED store, and a fence: with that, the store need not be seen to wait. */
#define store_and_fence(p, v, o, left_out) if \
    :: atomic { flaw != left_out && DRAINED -> memory[p] = v } \
    :: atomic { flaw == left_out && ROOM -> put(p, v, o) } \
    fi

#define MAY_LEAVE(i) (i < OWN.length && OWN.order[i] == RELAXED && !IS_AT(0, OWN.place[i]) && \
                      (i < 2 || !IS_AT(1, OWN.place[i])) && (i < 3 || !IS_AT(2, OWN.place[i])))

hidden byte entry;
inline leave(i) {
    memory[OWN.place[i]] = OWN.value[i];
    OWN.length--;
    for (entry : i .. OWN.length - 1) {
        OWN.place[entry] = OWN.place[entry + 1];
        OWN.value[entry] = OWN.value[entry + 1];
        OWN.order[entry] = OWN.order[entry + 1]
    }
    OWN.place[OWN.length] = 0;
    OWN.value[OWN.length] = 0;
    OWN.order[OWN.length] = 0
}

proctype drain(byte cpu) {
end:
    do
    :: d_step { OWN.length -> leave(0) }
    :: d_step { MAY_LEAVE(1) -> leave(1) }
    :: d_step { MAY_LEAVE(2) -> leave(2) }
    :: d_step { MAY_LEAVE(3) -> leave(3) }
    od
}
