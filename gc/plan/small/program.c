/* The stack and static data of a program with one thread. */
#include "../../trace/stack.h"
#include "heap.h"
#include <lull/internal/start.h>

_Static_assert(LULL_START_SECTIONS == 2, "one comparison sorts them");

lull_status lull_start_program(struct lull_thread *thread,
                               const char *const volatile sections[LULL_START_SECTIONS][2])
{
    struct small_heap *heap = lull_small_heap;
    thread->lull_private.next = NULL;
    thread->lull_private.error = LULL_OK;
    lull_cpu.current = heap->mutators = thread;

    /* Sorted by their start. The last `next` is NULL already. */
    struct root_range *range = heap->ranges = heap->sections;
    range->next = range + 1;
    size_t lower = (word)sections[1][0] < (word)sections[0][0];
    for (size_t i = lower; range; range = range->next, i ^= 1) {
        word start = range->start = (word)sections[i][0];
        word end = range->end = (word)sections[i][1];
        if (end < start || (end && !start))
            return LULL_BAD_RANGE;
    }
    return has_stack(thread) ? LULL_OK : LULL_BAD_STACK;
}

bool lull_is_in_a_bank(uintptr_t address)
{
    return address - (word)lull_small_heap < lull_small_heap->size;
}
