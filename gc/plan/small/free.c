/* Freeing by hand. */
#include "heap.h"

lull_status lull_plan_free(const void *address)
{
    struct small_heap *heap = lull_small_heap;
    lull_status status = check_object(heap, address);
    if (status == LULL_OK)
        lull_small_release(heap, granule_of((word)address));
    return status;
}

/* Handlers have no reserve here, so this always gives the reason for a refusal. */
lull_status lull_plan_free_in_handler(const void *address)
{
    (void)address;
    return lull_check_thread();
}

/* All that it knows of them lies in the pool. */
void lull_plan_forget_frees(void)
{
}
