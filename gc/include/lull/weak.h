/* References that keep nothing alive. Each reads as NULL from the moment that its target is freed
 * or found dead, so before any finalizer runs. What a read returns is an ordinary pointer.
 *
 * LULL_WEAK_GET, LULL_WEAK_SET and lull_weak_get never wait for Lull's lock; the other calls may.
 */
#ifndef LULL_WEAK_H
#define LULL_WEAK_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A weak field of a typed object. The struct round it stops a plain read or write.
 *
 *     struct child { LULL_WEAK_PTR(struct parent) parent; };      LULL_WEAK(struct child, parent)
 *
 * A copy outside a typed object is an ordinary pointer. lull_realloc refuses its holder, with
 * LULL_BAD_LAYOUT. The first holder of all is made by a thread, not a handler. */
#define LULL_WEAK_PTR(type) \
    struct {                \
        type *lull_target;  \
    }
#define LULL_WEAK(type, member)                                                      \
    LULL_FIELD(type, member, LULL_POINTER(LULL_MEMBER(type, member).lull_target), 0, \
               &lull_weak_kind, NULL)

/* Thread or handler; constant time. */
#define LULL_WEAK_GET(lvalue) ((__typeof__((lvalue).lull_target))lull_weak_field_get(&(lvalue)))
#define LULL_WEAK_SET(lvalue, pointer) \
    lull_weak_field_set(&(lvalue), 1 ? (pointer) : (lvalue).lull_target)

/* A weak handle can be kept anywhere. A handler's free breaks it only once a thread has carried
 * that out. Release it once for each time that it was created; both other calls take NULL.
 * Thread; reading also in a handler. Creating fails as allocation and lull_free do. After the last
 * release, reading fails with LULL_NOT_REGISTERED, and releasing with LULL_UNBALANCED. */
struct lull_weak;
struct lull_weak *lull_weak_create(const void *object);
void *lull_weak_get(const struct lull_weak *handle);
void lull_weak_release(struct lull_weak *handle);

/* A table from objects to pointers, and itself a collected object. A value is kept alive only while
 * both the table and its key are, even if it points to them. An entry goes when its key does.
 * Thread; each call takes a few steps, and one more for each other table that has the key.
 * All fail with LULL_NOT_REGISTERED if `table` is none. */
struct lull_table;
struct lull_table *lull_table_create(void);

/* A new key costs one allocation. Fails as that and lull_free do, or for a NULL value with
 * LULL_BAD_ARGUMENT. */
lull_status lull_table_put(struct lull_table *table, const void *key, const void *value);

/* The key's value, or NULL. */
void *lull_table_get(const struct lull_table *table, const void *key);
void *lull_table_remove(struct lull_table *table, const void *key);
size_t lull_table_count(const struct lull_table *table);

/* For the macros above. */
extern const struct lull_field_kind lull_weak_kind;
void *lull_weak_field_get(const volatile void *slot);
void lull_weak_field_set(volatile void *slot, const void *target);

#ifdef __cplusplus
}
#endif
#endif
