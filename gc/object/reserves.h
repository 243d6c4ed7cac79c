/* The seam to memory that is set aside: NULL in the core until some is. */
#ifndef LULL_OBJECT_RESERVES_H
#define LULL_OBJECT_RESERVES_H

#include "../memory/space.h"

struct reserves {
    /* Both report a failure. */
    void *(*SHARED take_in_handler)(struct request *request);
    void *(*SHARED take_reserved)(struct request *request);

    lull_status (*SHARED free_in_handler)(void *object);

    /* One bounded step of refilling or freeing; clears the core's `chores` when there are no more.
     * Needs the lock. */
    void (*do_chore)(void);

    /* Carries out the frees that wait now; until then they keep their objects. Needs the lock. */
    void (*free_all)(void);

    struct handler_reserve *for_handlers;
};

/* Sets the seam up, with hooks that refuse, and whatever else a first allocation would have to. */
lull_status lull_reserves_prepare(void);

#endif
