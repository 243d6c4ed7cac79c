#include "hold.h"

struct hold_trial lull_hold_trial;

static const struct lull_thread *SHARED being_attached; /* changes with the mask held */

/* The mutator that was switched out during its hold, for a thread that need not be held off. */
static const struct lull_thread **displaced_holder(void)
{
#ifdef LULL_SMP
    return &this_cpu()->displaced;
#else
    static const struct lull_thread *displaced;
    return &displaced;
#endif
}

/* Any mutator that has been running is the holder, or the switch to it would have been caught. */
void lull_check_held_switch(const struct lull_thread *next)
{
    const struct lull_thread **displaced = displaced_holder();
    const struct lull_thread *running = this_cpu()->current;
    const struct lull_thread *holder = running ? running : *displaced;
    *displaced = next ? NULL : holder;
    if (!next || next == holder || next == being_attached)
        return;
    if (!lull_hold_trial.on)
        lull_port_panic("lull_port_hold has let a heap thread run while another is inside Lull");
    lull_hold_trial.failed = true;
}

void lull_attach_begins(const struct lull_thread *thread)
{
    word saved = mask();
    being_attached = thread;
    unmask(saved);
}

void lull_attach_ends(const struct lull_thread *thread)
{
    word saved = mask();
    if (being_attached == thread)
        being_attached = NULL;
    unmask(saved);
}
