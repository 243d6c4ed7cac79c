/* A weak read that stalls between loading its target and asking whether that is dead. */
#include "rig.h"
#include <lull/host.h>
#include <lull/weak.h>
#include <pthread.h>
#include <sched.h>

enum stage {
    JOINING,
    JOINED,
    CUED,
    STALLED,
    OVERTAKEN /* the clearing has ended, or waits for the reader */
};

static atomic_int stage;
static _Thread_local bool stalls;
static struct lull_weak *handle;

bool __real_lull_is_doomed(uintptr_t address);
bool __wrap_lull_is_doomed(uintptr_t address);
void __real_lull_port_relax(unsigned turns);
void __wrap_lull_port_relax(unsigned turns);

static void wait_for(enum stage wanted)
{
    while (stage != (int)wanted)
        sched_yield();
}

bool __wrap_lull_is_doomed(uintptr_t address)
{
    if (stalls) {
        stage = STALLED;
        wait_for(OVERTAKEN);
    }
    return __real_lull_is_doomed(address);
}

void __wrap_lull_port_relax(unsigned turns)
{
    if (atomic_load_explicit(&stage, memory_order_relaxed) == STALLED)
        stage = OVERTAKEN;
    __real_lull_port_relax(turns);
}

static void *read_late(void *unused)
{
    (void)unused;
    CHECK_OK(lull_host_thread_begin());
    stage = JOINED;
    wait_for(CUED);
    stalls = true;
    return lull_weak_get(handle);
}

/* Its stack, and every copy of the pointer with it, goes when it ends. */
static void *make_handle(void *unused)
{
    CHECK_OK(lull_host_thread_begin());
    CHECK((handle = lull_weak_create(new_cell(0))));
    return unused;
}

TEST(the_clearing_waits_for_a_late_weak_reader)
{
    pthread_t reader, maker;
    CHECK(!pthread_create(&reader, NULL, read_late, NULL));
    wait_for(JOINED);
    CHECK(!pthread_create(&maker, NULL, make_handle, NULL) && !pthread_join(maker, NULL));
    lull_request_cycle();
    while (lull_current_phase() != LULL_CLEARING)
        CHECK(lull_step());
    stage = CUED;
    wait_for(STALLED);
    while (lull_current_phase() == LULL_CLEARING)
        lull_step();
    stage = OVERTAKEN;

    void *target = &target;
    CHECK(!pthread_join(reader, &target) && !target);
}
