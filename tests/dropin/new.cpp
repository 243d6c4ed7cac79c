/* new and delete with no C++ library, under LULL_REPORT_LEAKS. */
#include "../support/tap.h"
#include <lull/new.hpp>

struct alignas(256) Aligned {
    char bytes[256];
};

static void *volatile sink;

extern "C" NOINLINE void planted_leak()
{
    sink = new char[1001];
    sink = nullptr;
}

static void new_is_aligned_and_delete_frees()
{
    sink = new Aligned;
    CHECK(lull_base(sink) && reinterpret_cast<uintptr_t>(sink) % 256 == 0);
    delete static_cast<Aligned *>(sink);
    CHECK(!lull_base(sink));
    sink = new int[9];
    delete[] static_cast<int *>(sink);
    CHECK(!lull_base(sink));
}

static void a_lost_array_is_reported()
{
    static const lull_sink console = {[](void *, const char *text) { fputs(text, stdout); }, {}};
    planted_leak();
    scrub_stack();
    CHECK(lull_print_leaks(&console) == 1);
}

int main()
{
    RUN(new_is_aligned_and_delete_frees);
    RUN(a_lost_array_is_reported);
    return finish_tests();
}
