/* What the parts of the Boehm layer share. The lock covers all of it that is not SHARED. */
#ifndef LULL_COMPAT_BOEHM_H
#define LULL_COMPAT_BOEHM_H

#include "../../base/core.h"
#include "../include/gc.h"

/* Which of an object's pointers hold back the finalization of their targets. */
enum ordering {
    ORDER_BY_ALL,
    ORDER_BY_OTHERS,
    ORDER_BY_NONE
};

/* A finalizer or a link. Records and tables are plain objects, so `data` is kept alive, what is
 * hidden is not, and a record that is dropped needs no freeing. */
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
    struct layer layer;
    bool grows;            /* the heap is ours, not the program's */
    SHARED bool attention; /* the next allocation should call lull_gc_attend */
    bool cramped;          /* the last cycle left less than half of the heap free */
    SHARED bool incremental;
    SHARED size_t most_heap; /* or 0 */
    size_t allocated_before_cycle;

    /* Set by the first finalizer or link, so that a program with none links none of their code. */
    void (*SHARED settle_deaths)(void);
    void (*SHARED finalize)(void);
    void (*SHARED forget)(const void *object);
};

extern struct boehm lull_gc;

/* Does what a cycle has left for the program's own time. Outside the lock. */
void lull_gc_attend(void);

/* The record with this key, or NULL; the second also takes it out. */
struct record *lull_gc_find(const struct records *records, const void *key);
struct record *lull_gc_take(struct records *records, const void *key);

/* Makes a record, and room for it, outside the lock; NULL if memory is short. Then adds it. */
struct record *lull_gc_prepare(struct records *records, const void *key);
void lull_gc_insert(struct records *records, struct record *record);

/* Shows each record to `keep`, and takes it out if that returns false. */
void lull_gc_filter(struct records *records, bool (*keep)(struct record *record));

/* Between marking and sweeping: whether `address` lies in an object that is not marked. */
bool lull_gc_is_dead(const void *address);

/* Has each cycle from now on deal with finalizers and links, and these before and after the former.
 */
void lull_gc_watch_deaths(void);
void lull_gc_break_short_links(void);
void lull_gc_break_long_links(void);

/* From arch/libc/gc_memory.c. Mapping returns NULL if there is no more, or no system to ask. */
void *lull_gc_map(size_t size);
void lull_gc_unmap(void *memory, size_t size);

#endif
