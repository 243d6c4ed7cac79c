/* Random programs on several CPUs at once, checked against a graph that Lull knows nothing of.
 *
 * The objects are divided into *estates*, each with its own roots and shadow graph. A thread or
 * handler claims one, works on it for a while, and leaves it for any other to claim. So the model
 * has no lock that would keep its threads in step, and objects still pass between them. While an
 * estate is claimed, some of its objects are held only by *hands* on its holder's stack.
 *
 * Every pointer that a program uses is loaded from real memory, and compared with the shadow. The
 * shadow keeps addresses complemented. This folder's own files are freestanding. */
#ifndef TESTS_SMP_MODEL_MODEL_H
#define TESTS_SMP_MODEL_MODEL_H

#include <lull/heap.h>
#include <lull/port.h>
#include <lull/weak.h>
#include <stdint.h>

enum {
    ESTATES = 7,       /* more than there are threads, so that a handler finds one */
    FIXED_ESTATES = 3, /* with regions, the rest have movable objects, and no handler claims them */
    MOST_WORKERS = 5,
    NODES = 256,
    EDGES = 4,
    HANDS = 4,
    ROOTS = 8, /* the first half are slots, and the rest a plain range */
    WATCHES = 4,
    TRAYS = 4,
    HEAPS = 2,
    LONG_WORDS = 300,
    LONG_WORDS_IN_ESTATE = 4000
};

typedef uintptr_t word;
typedef uint16_t node_id; /* 0 stands for NULL */

enum shape {
    UNUSED,
    DATA,
    PLAIN,
    FIXED, /* the typed ones */
    TRAILING
};

/* Word 0 of an object is its stamp, edge k is word 1 + k * stride, and the rest is filling. */
struct node {
    word hidden;
    word stamp;
    uint32_t holders; /* places that point to it; those in garbage count for ever */
    uint16_t words;
    uint16_t stride;
    uint16_t bias; /* pointers to it are this many bytes inside */
    uint8_t shape;
    uint8_t edge_count;
    bool reached;
    bool finalizable;
    bool watched;
    bool movable; /* so that `hidden` is only where it was last seen */
    bool is_key;  /* in the estate's table, of a value that has its stamp */
    node_id edges[EDGES];
};

/* A weak handle, or a weak field of the estate's watcher. */
struct watch {
    struct lull_weak *handle;
    word stamp; /* of the target, or 0 */
    node_id node;
};

struct watcher {
    LULL_WEAK_PTR(word) even, odd;
};

struct estate {
    unsigned claimed;
    void *roots[ROOTS];
    void *parked[HANDS];     /* root slots, for the hands between two holders */
    struct watcher *watcher; /* these two are root slots too */
    struct lull_table *table;

    char *pages;
    size_t page_count;
    word page_stamp;
    struct vault *vault; /* an uncollectable object, or NULL */
    word vault_stamp;

    node_id root_ids[ROOTS];
    node_id hand_ids[HANDS];
    struct watch watches[WATCHES];
    word serial;
    size_t long_words;
    unsigned spare_count;
    node_id spare[NODES];
    node_id queue[NODES];
    struct node nodes[NODES];
};

enum tally {
    OPERATIONS,
    OBJECTS,
    AUDITS,
    AUDITED, /* objects */
    FREES,
    RESIZES,
    CLAIMS,
    THREADS,
    IN_HANDLERS, /* operations */
    HANDLER_OBJECTS,
    FINALIZERS_OWED,
    FINALIZERS_RUN,
    WEAK_CLEARED,
    NOWAIT_OBJECTS,
    PAGES,
    VAULTS,
    RECYCLED, /* by handlers, through the cache */
    TALLIES
};

/* It starts as zeros, in memory that is no root. The machine fills in the first part. */
struct world {
    size_t operations;
    struct lull_heap *heaps[HEAPS];
    bool regions;

    unsigned workers; /* that the machine is to run at a time */
    bool strict;
    unsigned promises;
    bool handlers_use_barrier; /* or else lull_handler_ran, if that is promised */
    bool moves_everything;
    bool bare; /* it uses no feature that must see each free, and so has the caches */
    bool uses_vaults;
    unsigned rest_odds; /* a thread rests between one in this many claims, at least 1 */

    size_t tallies[TALLIES];
    size_t movables;    /* that have been made */
    size_t moves;       /* that an audit has noticed */
    word *trays[TRAYS]; /* root slots that all threads race for */
    struct estate estates[ESTATES];
};

/* A thread or a handler. It lies on the stack. */
struct actor {
    struct world *world;
    struct estate *estate;
    void *volatile hands[HANDS];
    uint32_t random;
    bool in_handler;
    size_t tallies[TALLIES];
};

/* program.c, for the machine. Odd seeds choose strict mode. */
void world_choose(struct world *world, uint32_t seed, struct lull_config *config);
const char *tally_name(enum tally tally);

/* Between the first and last of these, any threads and handlers may run the others. A thread's life
 * is false if the world's operations were used up. */
void world_begin(struct world *world);
bool world_live(struct world *world, uint32_t seed);
bool world_goes_on(const struct world *world);
void world_interrupt(struct world *world, uint32_t seed);
void world_end(struct world *world);

/* What the machine provides. A nap may let a handler run. */
__attribute__((noreturn)) void machine_fail(const char *what, word detail);
void machine_nap(uint32_t random);

#define REQUIRE(condition, what, detail) \
    ((condition) ? (void)0 : machine_fail(what, (word)(detail)))
#define MUST(call) must(__func__, call)

static inline void must(const char *caller, lull_status status)
{
    if (status != LULL_OK) {
        lull_port_log(lull_status_name(status));
        lull_port_log("\n");
        machine_fail(caller, status);
    }
}

static inline uint32_t next_random(uint32_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    return *state ^= *state << 5;
}

static inline uint32_t random_from(uint32_t seed)
{
    return seed * 2654435761U | 1;
}

static inline unsigned below(struct actor *actor, unsigned limit)
{
    return (unsigned)((uint64_t)next_random(&actor->random) * limit >> 32);
}

static inline word *address_of(const struct node *node)
{
    return (word *)~node->hidden;
}

/* shadow.c */
word new_stamp(struct actor *actor);
void fill(const struct node *node, word *object, size_t from);
void check_contents(const struct estate *estate, const struct node *node, const word *object);
void check_allocated(const struct node *node, const word *object);

/* The start of the object that a loaded pointer must lead to. */
word *follow(const struct estate *estate, node_id id, void *pointer);

/* Sets `reached`, checks all that is, and recycles the other nodes. Returns how many are spare. */
unsigned audit(struct actor *actor);

/* moves.c */
struct place {
    void *volatile *slot;
    node_id *id;
    bool guarded;
    bool on_stack;
};

struct place hand(struct actor *actor, unsigned index);
struct place root(struct actor *actor, unsigned index);
struct place edge(struct node *node, word *object, unsigned index);
struct place any_hand(struct actor *actor);
struct place any_place(struct actor *actor);
void put(struct actor *actor, struct place to, node_id id, void *pointer);
void copy(struct actor *actor, struct place to, struct place from);
void walk(struct actor *actor);
void store(struct actor *actor);
void snatch(struct actor *actor);
void swap(struct actor *actor);
void juggle(struct actor *actor);
void root_again(struct actor *actor);

/* objects.c. A caller that may wait must get an ordinary object. */
void excuse_failure(bool cannot_wait, bool is_ordinary);
void make(struct actor *actor);
void release(struct actor *actor);
void resize(struct actor *actor);
void inspect(struct actor *actor);
void trade(struct actor *actor);

/* blocks.c */
void turn_pages(struct actor *actor);
void use_vault(struct actor *actor);
void recycle(struct actor *actor);
void give_up_blocks(struct actor *actor);

/* lifetimes.c */
extern const struct lull_type watcher_type;
void add_finalizer(struct actor *actor);
void run_finalizers(struct actor *actor);
void enter_key(struct actor *actor);
void check_key(const struct estate *estate, const struct node *node);
void watch(struct actor *actor);
void look(struct actor *actor);
void *read_watch(const struct estate *estate, unsigned index);

#endif
