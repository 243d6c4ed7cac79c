/* The shadow model: random programs, checked against a graph that the collector cannot see.
 *
 * Each object, root and thread context has a *shadow*, with a copy of its bytes and the shadow that
 * each of its words points to. Like a real program, this one gets at an object only by following
 * pointers from a root. Each file in features/ registers some operations, and hooks if it needs
 * any. tests/small/ links the features that the small plan has.
 */
#ifndef TESTS_MODEL_MODEL_H
#define TESTS_MODEL_MODEL_H

#include "../support/check.h"
#include "../support/sim.h"
#include <lull/bank.h>
#include <lull/heap.h>
#include <lull/stats.h>
#include <string.h>

/* Guards the calls that the small plan lacks, which would not link. */
#ifdef LULL_SMALL
#define SMALL_PLAN 1
#else
#define SMALL_PLAN 0
#endif

#define WORD sizeof(void *)
#define GRANULE (2 * WORD)
#define LEAST_PAGE (8 * WORD * GRANULE)

enum {
    ARENA_BYTES = 4 << 20, /* every bank lies in here */
    MOST_SHADOWS = 1 << 14,
    MOST_OBJECT_OVERHEAD = 64,
    MOST_HELD = 3
};

/* choice.c: all chance comes from a seed, or from a fuzzer's bytes while they last. */

void choose_by_seed(uint64_t seed);
void choose_by_bytes(const uint8_t *bytes, size_t count);
bool bytes_remain(void);
size_t choose(size_t below);
size_t choose_scaled(size_t most); /* each order of magnitude is as likely as the next */

static inline bool one_in(size_t count)
{
    return choose(count) == count - 1;
}

/* shadow.c */

enum form {
    DATA,
    PLAIN,
    TYPED,
    RAW_PAGES, /* from here to CONTEXT, each is a root */
    ROOT_RANGE,
    ROOT_SLOTS,
    CONTEXT,
    FOREIGN
};

/* The model's own account of a type. */
struct shape {
    const struct lull_type *type;
    size_t words;
    uint64_t pointers; /* a bit for each word */
    uint64_t tagged;   /* those of them that are references only if they are aligned */
    bool trailing;     /* the first element is a header, which the count leaves out */
    bool special; /* a feature looks after all words but the first; the second may lead inside */
};

struct heap {
    struct lull_heap *lull;
    size_t quota;
    const struct bank *bank;
};

struct shadow {
    char *address;
    size_t size;
    enum form form;
    const struct shape *shape;
    const struct heap *heap;
    size_t alignment;

    char *copy;
    struct shadow **targets; /* one for each whole word */
    size_t first_word;       /* those before it are not in use */
    size_t links;            /* targets that are not NULL */
    size_t holders;          /* links to it, from shadows that are not dead */

    bool tight; /* the address just past its end is not its own */
    bool owned; /* only its holder may point to it, and it is written by the barrier */
    bool noted; /* features want to hear of its end */
    bool resizing;
    bool guarded;   /* a provider or foreign heap that has promised the barrier */
    bool weak_tail; /* Lull may clear its last word */
    bool finalizer; /* these two have yet to run */
    bool prefinalizer;
    bool permanent;
    bool uncollectable; /* a root, to which nothing points */
    bool movable;       /* so no handler may use it */
    bool lingering;     /* freed by a handler, and waiting for a thread to carry that out */
    bool dead;          /* a trace found it unreachable; Lull may not have noticed yet */
    bool lost;          /* it has been unreachable, though perhaps kept for a finalizer */
    size_t trace;       /* the last that reached it */
    size_t due;         /* if dead: the count of cycles by which it must be gone, or 0 */
    size_t index;       /* in `shadows` */
};

extern struct shadow *shadows[MOST_SHADOWS];
extern size_t shadow_count;

/* Takes its copy from the memory as it is. Fails if that overlaps anything reachable. */
struct shadow *shadow_add(void *address, size_t size, enum form form);
void shadow_bury(struct shadow *shadow);
void shadow_forget(struct shadow *shadow);
void shadow_link(struct shadow *holder, size_t word, struct shadow *target);

/* Gives up and takes back a shadow's claim on its memory. */
void shadow_unmap(const struct shadow *shadow);
void shadow_map(struct shadow *shadow);
struct shadow *shadow_at(const void *address);

/* The last address that keeps it alive, as an offset. */
size_t shadow_reach(const struct shadow *shadow);

/* Whether a tight object could end there. */
bool is_border(const void *address);

/* Checks what lull_size says of an address inside it. */
void check_size(const struct shadow *shadow, const void *inside);

/* That memory has been reused or taken away, which is right only if all there was garbage. */
void evict_shadows(const char *start, size_t size);

/* Stamps each shadow that a root or a finalizer leads to; the second also buries the rest. Neither
 * calls Lull. */
void mark_shadows(void);
void trace_shadows(void);

/* Whether an object's finalizers, if it has any, keep nothing else. */
bool has_strict_type(const struct shadow *shadow);

/* For a feature's `reach`. */
bool is_reached(const struct shadow *shadow);
void reach(struct shadow *shadow);

/* place.c: a word that may hold a pointer, and that the running code can get at. */

struct place {
    struct shadow *holder; /* NULL: there is none */
    size_t word;
};

bool has_places(const struct shadow *shadow);
bool is_place(const struct shadow *shadow, size_t word);
bool is_tagged(struct place place);
struct place place_in(struct shadow *holder);
struct place pick_place(void);
struct shadow *pick_object(void); /* or NULL */

static inline struct shadow *target_of(struct place place)
{
    return place.holder ? place.holder->targets[place.word] : NULL;
}

/* A handler that has made its promise must leave a movable object alone, and every pointer to one.
 */
bool is_off_limits(const struct shadow *object);

bool has_promised(enum lull_promise promise);

/* Stores a pointer to somewhere in `target`, or NULL, by the rules for that place. */
void store(struct place place, struct shadow *target);

/* `address`, which is in the target, as that place may hold it. */
void *pointer_for(struct place place, const struct shadow *target, char *address);

/* Writes a word that Lull should not take for a pointer. */
void store_integer(struct shadow *holder, size_t word, uintptr_t value);

/* Roots that any code can get at. */
void share_root(struct shadow *root);
void unshare_root(const struct shadow *root);

/* audit.c */

/* Checks that everything reachable is intact, and that garbage goes when it is due. */
void audit(void);

/* The first half of that. It changes nothing in the course of the program. */
void check_reachable(void);

/* Checks that all is gone that was dead by the given trace. */
void check_reclaimed(size_t trace);

/* Excuses garbage that has been kept until now; the second also from a full collection under way.
 */
void doubt(void);
void revive_garbage(void);

void verify(void);

struct lull_stats stats_now(void);

/* program.c */

enum context {
    IN_THREAD = 1,
    IN_IDLE = 2,
    IN_HANDLER = 4
};

struct operation {
    const char *name;
    void (*run)(void);
    unsigned contexts;
    unsigned weight;
    uint64_t runs;
};

struct feature {
    void (*configure)(struct lull_config *config); /* before lull_init */
    void (*start)(void);
    void (*audit)(void);
    void (*reach)(void); /* adds to a trace, whenever that has run dry */
    void (*bury)(struct shadow *noted);
    void (*forget)(struct shadow *noted); /* it is freed by hand unless it is dead */
    void (*resized)(struct shadow *noted, struct shadow *copy);
    void (*finish)(void); /* lets go of everything */
    void (*tidy)(void);   /* after the last collection */
};

void register_operation(struct operation *operation);
void register_feature(const struct feature *feature);

#define OPERATION(name, contexts, weight)                                       \
    static void name(void);                                                     \
    __attribute__((constructor)) static void register_##name(void)              \
    {                                                                           \
        static struct operation operation = {#name, name, contexts, weight, 0}; \
        register_operation(&operation);                                         \
    }                                                                           \
    static void name(void)

#if SMALL_PLAN
#define INCREMENTAL_OPERATION(name, contexts, weight) __attribute__((unused)) static void name(void)
#else
#define INCREMENTAL_OPERATION OPERATION
#endif

#define TELL_FEATURES(hook, ...)                                      \
    do {                                                              \
        for (const struct feature **each = features; *each; each++) { \
            if ((*each)->hook)                                        \
                (*each)->hook(__VA_ARGS__);                           \
        }                                                             \
    } while (0)

#define FEATURE(...)                                                    \
    __attribute__((constructor)) static void register_the_feature(void) \
    {                                                                   \
        static const struct feature feature = {__VA_ARGS__};            \
        register_feature(&feature);                                     \
    }

/* A call of lull_free that has not returned, and so need not have taken effect yet. */
struct freeing {
    const void *address;
    const struct freeing *outer;
};

struct model {
    struct lull_config config;
    struct shadow *stack; /* the running thread's; NULL in the idle hook */
    struct shadow *registers;
    bool regions;            /* this program may start them, and has movable types */
    bool barrier_everywhere; /* plain memory is written with LULL_STORE too */
    bool on_borders; /* contexts may point at one, which keeps whatever ends there as well */
    bool bare;       /* it uses no feature that must see each free, and so has the cache */
    bool interruptible;
    bool holds_pages; /* Lull may, for the calls that never wait */
    bool stackless;
    bool sealed;
    bool ever_inhibited;
    bool finishing;
    size_t inhibitions;
    const struct freeing *freeing;

    /* Garbage may be kept for longer while any object lingers, or once some has been sealed. */
    size_t lingering;
    size_t doubted_until; /* these two are counts of traces */
    size_t revived_at;    /* when garbage was last shaded with good reason */
    size_t stores;
    size_t traces;
    size_t audited; /* the trace of the last audit */
    size_t operations;
};

extern struct model model;
extern char *arena;

/* What a run must have come across, besides each operation. */
enum path {
    GROWN_IN_PLACE,
    SHRUNK_IN_PLACE,
    TIGHT_PAGES,
    TIGHT_TYPED,
    PART_OF_A_RUN,
    UNCOLLECTABLE_MADE,
    NOWAIT_IN_A_HANDLER,
    NOWAIT_BESIDE_THE_LOCK,
    FREE_DEFERRED,
    BANKS_JOINED,
    BANK_SHORTENED,
    BANK_REMOVED,
    CACHED_AT_REST, /* the debug build has none of the rest */
    CACHED_IN_THE_SWEEP,
    CACHED_BY_A_HANDLER,
    REUSED_BY_A_THREAD,
    REUSED_BY_A_HANDLER,
    PAGE_CACHED,
    PATHS
};

/* Over all programs. */
struct tally {
    size_t paths[PATHS];
    uint64_t operations;
    uint64_t interrupts;
    uint64_t preemptions;
    uint64_t moves;
    size_t refusals; /* of a thread's allocation, for want of room */
    size_t remarks;  /* by the small plan, after a handler had moved a pointer */
    size_t young_collections;
    size_t mixed_collections;
    size_t compactions;
    size_t abandoned;
    size_t short_of_room;
    struct lull_counters counters;
    bool verbose;
    bool always_regions;
};

extern struct tally tally;
extern const struct feature *features[];

/* Lets handlers arrive inside a call. They change the graph, so a place picked before is stale. */
#define INTERRUPTIBLY(...) \
    (model.interruptible = true, (void)({ __VA_ARGS__; }), (void)(model.interruptible = false))

/* The same for a thread's call that frees an object, whose shadow it forgets. */
#define FREEING(object, ...)                                         \
    do {                                                             \
        struct freeing freeing = {(object)->address, model.freeing}; \
        shadow_forget(object);                                       \
        model.freeing = &freeing;                                    \
        INTERRUPTIBLY(__VA_ARGS__);                                  \
        model.freeing = freeing.outer;                               \
    } while (0)

void run_operation(void);
void collect_everything(void);
void start_program(uint64_t seed);
void finish_program(void);
void run_seeded_program(uint64_t seed);
void run_fuzzed_program(const uint8_t *bytes, size_t count);
const struct operation *operation_never_run(void);

/* progress.c */
void run_modest_program(uint64_t seed);
bool met_every_hardship(void);

/* features/: what one offers to the others. */

struct bank {
    char *base;
    size_t size;
    enum lull_bank_use use;
    bool always_closed; /* so only those who name it may have anything there */
};

void start_on_first_bank(void);
bool add_a_bank(void);
void add_a_heap(const struct bank *bank);
void tie_heaps_elsewhere(const struct bank *gone, const struct bank *rest);
const struct bank *pick_bank(void);
const struct bank *bank_around(const void *address);
bool are_one_bank(const struct bank *one, const struct bank *other); /* perhaps by being joined */
const struct heap *pick_heap(void);                                  /* NULL: the default one */
const struct heap *numbered_heap(size_t number);                     /* NULL after the last */
const struct shape *pick_shape(void);

/* After an allocation of `size` failed: checks the cause, and returns it. */
lull_status check_failure(size_t size, size_t stores_before);

struct order {
    enum form form;
    size_t size;
    const struct shape *shape;
    const struct heap *heap;
    size_t alignment;
    bool nowait;
    bool uncollectable;
};

size_t pick_size(void);
struct order make_order(void);

/* An object that nothing points to yet; NULL if that fails. */
struct shadow *allocate_as(const struct order *order);
struct shadow *allocate(void);

/* Puts it in front of whatever some place points to, which is how the graph grows. */
void insert(struct shadow *object);

/* The place of the only pointer to some object that may be freed. */
struct place pick_sole_pointer(void);

/* Takes it out of the graph, and leaves one of its children in its place. */
void unlink_object(struct place place);

/* Forgets an object that a handler has just freed, or returns true if that has been deferred. */
bool follow_a_handlers_free(struct shadow *object);

/* Gives an object that nothing else points to some new size, and returns its shadow. */
struct shadow *resize(struct shadow *object);

/* The calls of <lull/nowait.h>. */
void free_without_waiting(struct shadow *object);
void *allocate_nowait(enum form form, size_t size);
void check_nowait_failure(void);

/* Keeps an object in one of the running thread's first registers, which are not places. */
void hold(struct shadow *object);
void let_go(void); /* of them all */

/* After a call that returns a status failed for want of memory. */
void check_refusal(lull_status status);

/* An object with one of these shapes. */
struct shadow *allocate_special(const struct shape *shape);

/* For calls that allocate twice, and meanwhile keep the first object only on the real stack. */
void inhibit(void);
void allow(void);

/* Runs other threads for a while, as if they had preempted the caller. */
void preempt(void);

#endif
