/* Giving Lull more RAM. */
#include "memory.h"
#include "../plan/incremental/pacer.h"
#include "../sync/context.h"
#include "range.h"
#include <lull/internal/start.h>

lull_status lull_add_bank(void *base, size_t size)
{
    ASSERT_LOCKED();
    size_t capacity = lull_pool.capacity;
    lull_status status = check_bank_range(base, size);
    if (status == LULL_OK)
        status = lull_pool_add((word)base, lull_port_guard_bank(base, size));
    if (status == LULL_OK) {
        ranges_have_new_gap();
        lull_pacer_reset(lull_pool.capacity - capacity);
        lull_call_hooks(HOOK_BANK_ADDED, lull_bank_around(base));
    }
    return status;
}

lull_status lull_add_memory(void *base, size_t size)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    status = lull_add_bank(base, size);
    lull_unlock();
    return lull_report(status);
}
