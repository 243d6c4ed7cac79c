/* What the parts of the Boehm layer share. The lock covers all of it that is not SHARED. */
#ifndef LULL_COMPAT_BOEHM_H
#define LULL_COMPAT_BOEHM_H

#include "../../base/hooks.h"
#include "../include/gc.h"

/* Which of an object's pointers hold back the finalization of their targets. */
enum ordering {
    ORDER_BY_ALL,
    ORDER_BY_OTHERS,
    ORDER_BY_NONE
};

/* A finalizer or a disappearing link. Records and tables are conservative objects, so `data` is
 * kept alive, hidden pointers are not followed, and a record that is dropped needs no freeing. */
struct record {
    struct record *next;
    GC_hidden_pointer key; /* the object to finalize, or the link */
    union {
        GC_hidden_pointer target; /* of a link */
        void *ready;              /* the object, once its finalizer is queued */
    };
    GC_finalization_proc function;
    void *data;
    enum ordering ordering;
};

_Static_assert(sizeof(struct record) % (2 * sizeof(word)) == 0, "it is cleared by zero_pairs");

struct records {
    struct record **buckets;
    SHARED size_t size; /* 0, or a power of two */
    size_t count;
};

struct boehm {
    struct extension extension;
    bool grows;                /* the heap is ours, not the program's */
    SHARED bool deferred_work; /* for the next allocation to do */
    bool should_grow;          /* the last cycle left less than half of the heap free */
    SHARED bool incremental;
    SHARED size_t most_heap; /* or 0 */
    size_t allocated_before_cycle;

    /* Set by the first finalizer or link, so that a program with none links none of their code. */
    void (*SHARED process_unreachable)(void);
    void (*SHARED finalize)(void);
    void (*SHARED move_finalizer)(const void *object, const void *copy); /* NULL drops it */
};

extern struct boehm lull_gc;

/* The lock does not nest, and gc.h has no way to return an error. */
static inline void refuse_under_lock(void)
{
    if (holds_lock())
        lull_port_panic("gc.h was called inside GC_call_with_alloc_lock, or a callback of Lull's");
}

static inline void gc_lock(void)
{
    refuse_under_lock();
    lull_lock();
}

/* Grows the heap and runs finalizers, which cannot be done inside a pause. Takes the lock. */
void lull_gc_do_deferred_work(void);

/* The record with this key, or NULL; the second also takes it out. */
struct record *lull_gc_find(const struct records *records, const void *key);
struct record *lull_gc_take(struct records *records, const void *key);

/* The first makes a record and room for it, and takes the lock itself; NULL if memory is short. The
 * second adds the record. */
struct record *lull_gc_prepare(struct records *records, const void *key);
void lull_gc_insert(struct records *records, struct record *record);

/* Shows each record to `keep`, and takes it out if that returns false. */
void lull_gc_filter(struct records *records, bool (*keep)(struct record *record));

/* Between marking and sweeping: whether `address` lies in an object that is not marked. */
bool lull_gc_is_dead(const void *address);

/* Has every cycle from now on process finalizers and links. Takes the lock, if it starts the
 * layer. */
void lull_gc_enable_finalization(void);

/* Short links are cleared before finalization revives objects, and long links after. */
void lull_gc_break_short_links(void);
void lull_gc_break_long_links(void);

/* From ports/libc/gc_memory.c. Mapping returns NULL if there is no more memory, or no system to
 * ask. */
void *lull_gc_map(size_t size);
void lull_gc_unmap(void *memory, size_t size);

#endif
