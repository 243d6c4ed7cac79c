/* Points at which a thread's stack holds nothing. */
#include "../base/core.h"

static lull_status set_stackless(bool stackless)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    struct lull_thread *self = current_thread();
    if (!self || !self->stack_high)
        return lull_report(LULL_WRONG_CONTEXT);
    if (self->lull_private.stackless == stackless)
        return lull_report(LULL_UNBALANCED);

    compiler_fence(); /* the caller's work with objects stays outside the section */
    RELEASE(self->lull_private.stackless, stackless);
    round_note_run(&lull_core->round, self); /* after that, so that no switch falls in between */
    compiler_fence();
    return LULL_OK;
}

lull_status lull_stackless_begin(void)
{
    return set_stackless(true);
}

lull_status lull_stackless_end(void)
{
    return set_stackless(false);
}
