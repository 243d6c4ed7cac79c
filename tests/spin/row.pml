/* The sweep of one row, while other CPUs allocate in it from their buffers: gc/heap/sweep.c and
 * block_be_born in gc/heap/block.h. The row starts with one dead object, and each of those CPUs
 * adds `moves` of its own.
 *
 * The claims: only the dead object goes, no newborn is taken for a hole, no bit is lost, and
 * nothing is left marked. */

#define THIRD (uses & 1) /* CPU */

/* The known-wrong variants. */
#define WHITE_READ_UNLOCKED    1
#define EDIT_UNLOCKED          2
#define POSITION_MOVES_LATE    3
#define POSITION_READ_EARLY    4
#define GREY_RELAXED           5
#define KIND_READ_BEFORE_GREY  6
#define TILE_UNLOCK_RELAXED    7

#define TILE_LOCK 1
#define KIND      2 /* these two are planes */
#define GREY      3
#define SWEPT     4
#define PLACES    5
#define CPUS      3
#include "memory.pml"

#define DEAD 1
byte born, finished;

inline lock() { atomic { !WAITS(TILE_LOCK) && !memory[TILE_LOCK] -> memory[TILE_LOCK] = true } }
inline unlock() { store(TILE_LOCK, false, UNLESS(TILE_UNLOCK_RELAXED, RELEASE)) }

proctype allocator(byte cpu) {
    byte made, own, plane;
    bool swept;
    for (made : 1 .. moves) {
        atomic { own = 1 << (2 * made + cpu - 2); swept = memory[SWEPT] }
        lock();
        plane = LOAD(KIND);
        store(KIND, plane | own, RELEASE);
        atomic {
            swept = (flaw == POSITION_READ_EARLY -> swept : memory[SWEPT]);
            plane = LOAD(GREY)
        }
        if :: !swept -> store(GREY, plane | own, UNLESS(GREY_RELAXED, RELEASE)) :: else fi;
        atomic { unlock(); born = born | own; plane = 0; swept = false }
    }
    atomic { DRAINED -> finished++ }
}

proctype sweeper(byte cpu) {
    byte kind, grey;
    if :: flaw != WHITE_READ_UNLOCKED -> lock() :: else fi;
    kind = memory[KIND];
    assert((kind & ~memory[GREY]) == DEAD);
    if :: flaw != WHITE_READ_UNLOCKED -> unlock() :: else fi;

    if
    :: flaw != KIND_READ_BEFORE_GREY -> grey = memory[GREY]; kind = memory[KIND]
    :: else -> kind = memory[KIND]; grey = memory[GREY]
    fi;
    assert(!(grey & ~kind));

    if :: flaw != EDIT_UNLOCKED -> lock() :: else fi;
    atomic { kind = memory[KIND]; grey = memory[GREY] }
    store(GREY, grey & ~kind, RELEASE);
    kind = memory[KIND];
    store(KIND, kind & ~DEAD, RELEASE);
    if :: flaw != POSITION_MOVES_LATE -> store(SWEPT, true, RELEASE) :: else fi;
    if :: flaw != EDIT_UNLOCKED -> unlock() :: else fi;
    if :: flaw == POSITION_MOVES_LATE -> store(SWEPT, true, RELEASE) :: else fi;

    DRAINED && finished == (THIRD -> 2 : 1);
    assert(memory[KIND] == born && !memory[GREY])
}

init {
    atomic {
        set_up();
        memory[KIND] = DEAD;
        run sweeper(0);
        run drain(0);
        run allocator(1);
        run drain(1);
        if :: THIRD -> run allocator(2); run drain(2) :: else fi
    }
}
