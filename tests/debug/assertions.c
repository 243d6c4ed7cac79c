/* The library's checks of its own rules. */
#include "../../gc/heap/free_list.h"
#include "../../gc/trace/barrier.h"
#include "mistakes.h"

TEST(the_lock_does_not_nest)
{
    lull_lock();
    CHECK_PANICS(lull_lock(), "lull_lock needs !holds_lock()");
}

TEST(a_function_that_needs_the_lock_checks_for_it)
{
    granule start = granule_of((word)lull_alloc_data(64));
    CHECK_PANICS(lull_list(NULL, start, start + 1), "lull_list needs holds_lock()");
}

TEST(a_function_that_needs_the_mask_checks_for_it)
{
    granule start = granule_of((word)lull_alloc(64));
    CHECK_PANICS(make_grey(lull_pool.banks, start), "make_grey needs holds_mask()");
}
