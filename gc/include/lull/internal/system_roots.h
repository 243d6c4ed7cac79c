/* Not for programs: how the default port reports plain roots that come and go without telling
 * Lull, such as the data of a library that is loaded later. */
#ifndef LULL_INTERNAL_SYSTEM_ROOTS_H
#define LULL_INTERNAL_SYSTEM_ROOTS_H

#include <lull.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    LULL_SYSTEM_COPY_BYTES = 1024 /* no page is smaller */
};

/* It may be empty. Banks and attached stacks inside it are left out. */
struct lull_system_range {
    uintptr_t start;
    uintptr_t end;
    bool fleeting; /* it may be unmapped at any moment, and so is read only through `copy` */
};

typedef void lull_system_visitor(const struct lull_system_range *range, void *arg);

/* All are called with the lock held, and perhaps with other threads stopped anywhere. So they take
 * no lock and allocate nothing. */
struct lull_system_roots {
    /* A pass gives each range that exists from its start to its end, and perhaps others. It may be
     * confined to the `unguarded` ones, which are written without the barrier even in strict mode.
     * `next` takes bounded time, and returns false after the last. */
    void (*rewind)(bool unguarded);
    bool (*next)(struct lull_system_range *range);

    /* A whole pass, which leaves one under way alone. */
    void (*each)(lull_system_visitor *visit, void *arg);

    /* Whether an unguarded range lies outside its owner's stack and registers. Once true, it stays
     * so for as long as that thread is attached. */
    bool (*need_quiet_round)(void);

    /* False if any of it cannot be read. */
    bool (*copy)(void *to, uintptr_t from, size_t size);
};

/* For lull_port_start. It lasts until lull_shutdown, and allocates nothing. */
void lull_set_system_roots(const struct lull_system_roots *roots);

/* Call after ranges that are not fleeting have been withdrawn, and before they are unmapped; or
 * after ranges have been added that may hold pointers already. Thread; only with LULL_SMP. */
void lull_system_roots_withdrawn(void);
void lull_system_roots_added(void);

#ifdef __cplusplus
}
#endif

#endif
