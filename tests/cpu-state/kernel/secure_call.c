/* A thread that is preempted in a secure function has its registers on the secure stack. */
#include "../../kernel/test.h"
#include "../firmware/secure.h"

#include <lull/cpu.h>
#include <string.h>

static uintptr_t hidden;
static void *volatile until_held;
static volatile uint32_t stage;
static void (*call)(void);

static void *new_object(void)
{
    return until_held = lull_alloc_data(1);
}

static void call_directly(void)
{
    SECURE_SPIN((void *)&stage);
}

static void call_with_registers_saved(void)
{
    lull_call_with_registers_saved(SECURE_SPIN, (void *)&stage);
}

static void hold(void *index)
{
    lull_cpu_call_holding((unsigned)(uintptr_t)index, hidden, call);
}

static bool survives(unsigned index)
{
    hidden = make_hidden(new_object);
    stage = 0;
    struct thread *thread = start(PRIORITY_LOW, hold, (void *)(uintptr_t)index);
    while (stage != 1)
        thread_sleep(1);
    until_held = NULL;
    wipe_dead_stack();
    lull_collect();
    const bool kept = is_allocated(hidden);
    stage = 2;
    thread_join(thread);
    return kept;
}

static bool is_lost(unsigned index)
{
    return !survives(index);
}

TEST(a_secure_function_hides_its_callers_registers)
{
    unsigned index = 0;
    while (strcmp(lull_cpu_register_names[index], "r10") != 0)
        index++;
    call = call_directly;
    CHECK(holds_at_some_address(is_lost, index));
}

TEST(each_register_keeps_an_object_if_it_was_saved_before_the_secure_call)
{
    call = call_with_registers_saved;
    for (unsigned index = 0; index < lull_cpu_callee_saved_count; index++) {
        if (!survives(index))
            fail("%s was lost", lull_cpu_register_names[index]);
    }
}
