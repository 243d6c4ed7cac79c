#include "test.h"

static void do_nothing(void *arg)
{
    (void)arg;
}

/* Takes ever smaller blocks, until not even a stack would fit. Returns a chain of links, each with
 * the next link and a block. */
static void **fill_heap(void)
{
    void **chain = NULL;
    for (size_t size = SIZE_MAX / 2 + 1; size >= board_stack_size / 4;) {
        void **link = lull_alloc(2 * sizeof(void *));
        if (!link)
            break;
        link[0] = chain;
        link[1] = lull_alloc_data(size);
        if (link[1])
            chain = link;
        else
            size /= 2;
    }
    return chain;
}

TEST(exhaustion_refuses_a_thread_and_leaves_the_kernel_running)
{
    void **chain = fill_heap();
    lull_take_error();
    CHECK(!thread_create("refused", PRIORITY_HIGH, do_nothing, NULL));
    const lull_status why = lull_take_error();
    CHECK(why == LULL_NO_MEMORY || why == LULL_FRAGMENTED);
    thread_sleep(2);

    for (; chain; chain = chain[0])
        lull_free(chain[1]);
    thread_join(start(PRIORITY_HIGH, do_nothing, NULL));
}
