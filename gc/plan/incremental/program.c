/* The stack and static data of a program with one thread. */
#include "../../trace/roots.h"
#include <lull/internal/start.h>

lull_status lull_start_program(struct lull_thread *thread,
                               const char *const volatile sections[LULL_START_SECTIONS][2])
{
    static struct root section_roots[LULL_START_SECTIONS];
    if (!has_stack(thread))
        return LULL_BAD_STACK;
    mutators_start(thread);
    for (struct root *root = as_base(section_roots); root != section_roots + LULL_START_SECTIONS;
         root++, sections++) {
        root->start = (word)(*sections)[0];
        root->end = (word)(*sections)[1];
        if (root->end < root->start || (root->end && !root->start))
            return LULL_BAD_RANGE;
        root->scanned_in = 0;
        root->next = lull_roots.ranges;
        lull_roots.ranges = root;
    }
    return LULL_OK;
}

bool lull_is_in_a_bank(uintptr_t address)
{
    return lull_bank_around((const void *)address);
}
