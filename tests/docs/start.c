#include "manual.h"

static size_t waits;

static bool work_is_pending(void *arg)
{
    return arg;
}

static void wait_for_interrupt(void)
{
    waits++;
}

#include "start/give-lull-some-ram-1.inc"

#include "start/give-lull-some-ram-2.inc"

#include "start/give-lull-some-ram-3.inc"

#include "start/allocate-and-forget-1.inc"

#include "start/allocate-and-forget-2.inc"

#include "start/collect-in-the-lulls-1.inc"

#include "start/shorten-the-pauses-1.inc"

#include "start/shorten-the-pauses-2.inc"

int main(void)
{
    CHECK(start_heap());
    struct job *queue = add_job(add_job(NULL));
    for (size_t i = 0; i < 100000; i++) {
        CHECK(post(100));
        if (i % 10 == 0)
            inbox = NULL;
        idle();
    }
    CHECK(waits && stats_now().counters.cycles && !stats_now().counters.forced_rounds);
    CHECK(lull_base(queue->next) && !queue->next->next);
    CHECK_FAILS(post(sizeof ram), LULL_TOO_LARGE);
    return 0;
}
