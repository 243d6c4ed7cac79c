/* The only pointer to an object is in one register. It must survive, and must not once that
 * register is left out of the scan: otherwise something else kept it, and its survival proved
 * nothing. */
#include "faults.h"

static uintptr_t hidden;
static volatile uint32_t stage;
static unsigned copies;

static void *new_object(void)
{
    return lull_alloc_data(1);
}

static void count_copies(void *arg, const void *sp)
{
    (void)arg;
    copies = replace_words(sp, lull_thread_current()->stack_high, hidden, hidden);
}

static void only_spill(void)
{
    real_lull_cpu_spill(count_copies, NULL);
}

/* The collector's own frames save some registers in passing, and would cover for a gap here. */
TEST(registers_are_all_pushed_by_the_spill_itself)
{
    for (unsigned index = 0; index < lull_cpu_callee_saved_count; index++) {
        hidden = 0x5afe0000 + index;
        lull_cpu_call_holding(index, hidden, only_spill);
        if (!copies)
            fail("lull_cpu_spill leaves out %s", lull_cpu_register_names[index]);
    }
}

static bool survives_own_collection(unsigned index)
{
    lull_cpu_call_holding(index, hidden, lull_collect);
    return is_allocated(hidden);
}

static void spin(void *index)
{
    lull_cpu_spin_holding((unsigned)(uintptr_t)index, hidden, &stage);
}

static void *volatile until_held;

__attribute__((noinline)) static void keep_until_held(void)
{
    until_held = (void *)~hidden;
}

static bool survives_preempted(unsigned index)
{
    keep_until_held();
    stage = 0;
    struct thread *thread = start(PRIORITY_LOW, spin, (void *)(uintptr_t)index);
    while (stage != 1)
        thread_sleep(1);
    until_held = NULL;

    wipe_dead_stack();
    lull_collect();
    const bool survived = is_allocated(hidden);
    stage = 2;
    thread_join(thread);
    return survived;
}

static bool alone_keeps_object(unsigned index, bool (*survives)(unsigned index),
                               void (*leave_out)(unsigned index))
{
    hidden = make_hidden(new_object);
    if (!survives(index)) {
        fail("an object held in %s was reclaimed", lull_cpu_register_names[index]);
        return true;
    }
    leave_out(index);
    const bool kept_by_something_else = survives(index);
    leave_out(NO_REGISTER);
    return !kept_by_something_else;
}

static bool keeps_when_collecting(unsigned index)
{
    return alone_keeps_object(index, survives_own_collection, leave_out_when_collecting);
}

static bool keeps_when_preempted(unsigned index)
{
    return alone_keeps_object(index, survives_preempted, leave_out_when_preempted);
}

static void check_each(unsigned count, bool (*keeps)(unsigned index))
{
    for (unsigned index = 0; index < count; index++)
        if (!holds_at_some_address(keeps, index))
            fail("leaving out %s made no difference", lull_cpu_register_names[index]);
}

TEST(registers_that_a_callee_saves_each_keep_an_object_of_the_collecting_thread)
{
    check_each(lull_cpu_callee_saved_count, keeps_when_collecting);
}

TEST(registers_of_a_preempted_thread_each_keep_an_object)
{
    check_each(lull_cpu_register_count, keeps_when_preempted);
}
