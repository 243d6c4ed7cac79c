/* The list of extensions: the one way from the core to an optional feature. It works like a
 * notifier chain. The core names no feature, so the linker drops those that a program never calls.
 *
 * A hook is called for each extension that listens to it, in order of rank, until one returns true.
 * It runs with the lock held and interrupts on, unless it says otherwise. trace/extension.h adds
 * extensions to the list. */
#ifndef LULL_BASE_HOOKS_H
#define LULL_BASE_HOOKS_H

#include "atomic.h"
#include "state.h"

/* Each comment starts with what the hook's `event` points to. */
enum hook {
    /* struct store: the write barrier, which stays on while anyone listens. Anywhere. */
    HOOK_STORED,
    /* struct typed_request, without the lock: true if you have made one short struct for lull_new.
     */
    HOOK_NEW,
    /* struct request: a handler has missed its buffer. Otherwise as for HOOK_ALLOCATE. */
    HOOK_ALLOCATE_IN_HANDLER,

    /* struct bank: it has just joined the pool. */
    HOOK_BANK_ADDED,
    /* struct space_query: which space has this owner number? True if it is yours. */
    HOOK_FIND_SPACE,
    /* struct immortals: which objects of a row stay marked for good? False if none
     * does, there or below in its bank. Anywhere. */
    HOOK_IMMORTALS,

    /* An object: it was born pointer-free, and has just gained its real kind. Anywhere. */
    HOOK_KIND_CHANGED,
    /* An address: the object around it may have had a store whose barrier never ran. With the
     * lock or without. */
    HOOK_BARRIER_LOST,
    /* struct marked_objects: they have turned black, perhaps not for the first time. The hook may
     * shade objects, but not push any. Marking is serial, and slower, while anyone listens. */
    HOOK_OBJECTS_MARKED,
    /* struct mutator_query: describe a mutator that is listed instead of attached. True if so. */
    HOOK_LISTED_MUTATOR,
    /* struct lull_thread: it is being detached. */
    HOOK_DETACH,

    /* The next three get the struct root_scan, and are called until they return true. Each call
     * does one bounded step, and adds its cost to the marker's `work`. The scan's `part` and `at`
     * are 0 at the first call, and are the extension's to use.
     *
     * In every root scan, with the mark stack empty: push up to a piece of candidates. A scan that
     * has been invalidated may be dropped between any two calls. */
    HOOK_SCAN_ROOTS,
    /* When nothing is grey, on the same terms: mark what the marks so far imply, as for ephemerons.
     * All extensions are asked again until a pass marks nothing. */
    HOOK_FIXPOINT,
    /* Between marking and sweeping. White objects are dead but intact; one that is made black
     * survives, with its children if by lull_revival_step. */
    HOOK_CLEAR,

    /* NULL: a cycle is about to begin. */
    HOOK_CYCLE_BEGINS,
    /* NULL: marking has just ended, with the other CPUs stopped. Outside strict mode, no mutator
     * has run since the last root scan began. */
    HOOK_MARKING_ENDED,

    /* NULL: clearing is under way, and mutators are about to run that may copy weak fields with
     * `=`. The other CPUs are stopped. */
    HOOK_CLEAR_AT_ONCE,
    /* struct run: a pause has done its work. An extension that wants idle time says so here. */
    HOOK_PAUSE_ENDS,
    /* enum lull_event_kind: for observers. */
    HOOK_EVENT,
    /* struct run: an idle pause is on offer. True if you have used it. */
    HOOK_IDLE,

    /* NULL: a forced collection is about to mark, so carry out all deferred frees. Or a struct
     * request, which has found no block: a few will do, as it comes again while memory gets free.
     */
    HOOK_FLUSH,

    /* The next two run without the lock, get a struct request, and return true if they have dealt
     * with it. Then its `block` is the result, and any failure has been reported. */
    HOOK_ALLOCATE,  /* a thread has missed its buffer */
    HOOK_EXHAUSTED, /* a full collection has not made room */
    /* struct typed_request, without the lock: its request may be redirected. */
    HOOK_PLACE_TYPED,

    /* struct release: true, with its `status` set, refuses to free or resize the object. */
    HOOK_MAY_FREE,
    /* The same for a free, which goes ahead unless a hook up to RANK_ROOTS refuses. Any phase. */
    HOOK_FREE,

    /* The same, last of all: true if you have taken its block, to release it later. */
    HOOK_FREED,
    /* The same: it is dead, and only its memory is kept, for a strict finalizer. */
    HOOK_CONDEMNED,
    /* struct handler_free, without the lock: true if you have taken the free over. */
    HOOK_FREE_IN_HANDLER,

    /* struct record_event: an object has gained a side record; which extensions have one on it; it
     * has moved, and they must follow. */
    HOOK_RECORD_ADDED,
    HOOK_FIND_RECORDS,
    HOOK_OBJECT_MOVED,

    HOOKS,

    /* The first few are on hot paths. Each has a short list of its own, of those that implement it.
     */
    HOT_HOOKS = HOOK_ALLOCATE_IN_HANDLER + 1
};

_Static_assert(HOOKS <= 32, "one word of flags says which have listeners");

/* What an extension can change without a call. */
enum trait {
    TRAIT_SERIAL_MARKING = 1, /* tracing has side effects that need the lock */
    TRAIT_UNBARRIERED = 2,    /* its users store pointers without the barrier */
    TRAIT_MOVES_OBJECTS = 4,
    TRAIT_SEES_ALLOCATIONS = 8, /* else HOOK_ALLOCATE may be skipped while no idle time is wanted */
    TRAIT_REVIVES = 16,         /* its HOOK_CLEAR may mark dead objects */
    TRAIT_BIASED_POINTERS = 32, /* a pointer may lie in the granule before its object */
    TRAIT_HAS_CACHE = 64,       /* some objects have been freed, and wait in heap/cache.h */
    TRAIT_CACHE_IS_OPEN = 128,
    TRAIT_MALLOC_FREES = 1024,     /* so that layer may use the cache */
    TRAIT_NEEDS_LAST_PAUSE = 2048, /* TRAIT_UNBARRIERED, in a program built with the plugin */
    /* These two follow from the hooks: that any other listens to those on freeing, and that any
     * does to HOOK_FIND_SPACE. */
    TRAIT_SEES_FREES = 256,
    TRAIT_HAS_SPACES = 512
};

enum rank {
    RANK_FIRST,
    RANK_ROOTS,
    RANK_WEAK,
    RANK_FINALIZERS,
    RANK_EPHEMERONS
};

struct extension;
struct root_listing;

struct extension_ops {
    const char *name;
    enum rank rank;
    unsigned traits;                    /* at first */
    const struct root_listing *listing; /* for tools, if it keeps anything alive */
    bool (*on[HOOKS])(struct extension *self, void *event);
};

/* A feature puts this first in its state. */
struct extension {
    struct extension *SHARED next;
    const struct extension_ops *ops;
    SHARED uint32_t listening;
    SHARED unsigned traits;
    SHARED unsigned epoch; /* tells a static one whether it has been added since lull_init */
    struct extension *SHARED next_for[HOT_HOOKS];
};

/* Only ever added to, with the lock held. Handlers read it. */
struct extensions {
    OWN_CACHE_LINE struct extension *SHARED first;
    SHARED uint32_t listening; /* these two are the unions of all */
    SHARED unsigned traits;
    struct extension *SHARED first_for[HOT_HOOKS];
};

PLACE_STATE(EXTENSIONS, struct extensions, FLAG_BYTES);
#define lull_extensions STATE(EXTENSIONS, struct extensions)

static inline uint32_t hook_bit(enum hook hook)
{
    return (uint32_t)1 << hook;
}

static inline bool is_hooked(enum hook hook)
{
    return lull_extensions.listening & hook_bit(hook);
}

static inline bool any_has_trait(enum trait trait)
{
    return lull_extensions.traits & trait;
}

static inline bool listens_to(const struct extension *extension, enum hook hook)
{
    return extension->listening & hook_bit(hook);
}

/* For lull_extend: puts it in the lists, by its rank. */
void lull_hooks_add(struct extension *extension);

/* True if an extension has returned true. */
bool lull_call_hooks(enum hook hook, void *event);

static inline bool walk_list(bool hot, enum hook hook, void *event)
{
    for (struct extension *each = hot ? lull_extensions.first_for[hook] : lull_extensions.first;
         each; each = hot ? each->next_for[hook] : each->next) {
        if (listens_to(each, hook) && each->ops->on[hook](each, event))
            return true;
    }
    return false;
}

static inline bool inline_call_hooks(enum hook hook, void *event)
{
    return walk_list(hook < HOT_HOOKS, hook, event);
}

/* The same for hot paths, which test one flag unless someone listens. */
static inline bool call_hooks(enum hook hook, void *event)
{
    if (!FAVOUR_SPEED)
        return lull_call_hooks(hook, event);
    return UNLIKELY(is_hooked(hook)) && inline_call_hooks(hook, event);
}

#endif
