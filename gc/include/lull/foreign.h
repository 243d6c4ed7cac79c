/* A heap with a marker of its own, such as a script engine's, that is marked together with Lull's.
 * Each side tells the other what it reaches, so a cycle through both is reclaimed.
 *
 * Each of these calls may wait for Lull's lock. */
#ifndef LULL_FOREIGN_H
#define LULL_FOREIGN_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

/* You own this struct. Its functions run with the heap threads held off on every CPU, and of Lull
 * may call only lull_visit. The heap is used only by heap threads, and never by handlers. */
struct lull_foreign_heap {
    /* A cycle begins: from now on all your objects count as unmarked. */
    void (*begin)(void *arg);

    /* Lull has reached one of your objects: queue it for marking, if it is unmarked. */
    void (*shade)(void *arg, void *object);

    /* Mark, and pass lull_visit each reference to Lull's heap, or NULL for any other unit of work.
     * Return false when that asks for a pause, and true when nothing is left. `*cursor` is 0
     * whenever threads may have run since the last pass: look at your roots again then. Marking
     * ends only after a pass that no thread interrupted. A store into one of your marked objects
     * needs a barrier of your own. */
    bool (*mark)(void *arg, size_t *cursor, struct lull_tracer *tracer);

    /* Your marks are final, and no thread has run since the last pass. You may sweep at leisure.
     * Unmarked objects' references dangle. */
    void (*end)(void *arg);

    void *arg;

    struct {
        struct lull_foreign_heap *next;
        bool marking;
    } lull_private;
};

/* Adding one twice changes nothing. Thread; linear in the number of such heaps.
 * Fail with LULL_BAD_ARGUMENT and LULL_NOT_REGISTERED respectively. */
lull_status lull_add_foreign_heap(struct lull_foreign_heap *heap);
lull_status lull_remove_foreign_heap(struct lull_foreign_heap *heap);

/* A field that points into `heap`, and how it is written. The other way round, use LULL_STORE.
 * Thread. Fails with LULL_NOT_REGISTERED unless the heap has been added. */
#define LULL_FOREIGN(type, member, heap) \
    LULL_FIELD(type, member, LULL_POINTER(LULL_MEMBER(type, member)), 0, &lull_foreign_kind, heap)
#define LULL_STORE_FOREIGN(heap, lvalue, pointer) \
    lull_store_foreign(heap, &(lvalue), 1 ? (pointer) : (lvalue))

/* For the macros above. */
extern const struct lull_field_kind lull_foreign_kind;
lull_status lull_store_foreign(struct lull_foreign_heap *heap, volatile void *slot, void *object);

#ifdef __cplusplus
}
#endif
#endif
