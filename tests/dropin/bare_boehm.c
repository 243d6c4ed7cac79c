/* gc.h with no system beneath it. */
#include "../support/tap.h"
#include <gc.h>
#include <lull.h>

static void count(void *object, void *counter)
{
    (void)object;
    ++*(int *)counter;
}

static void it_uses_the_heap_that_it_finds_and_never_grows_it(void)
{
    static void *ram[8192];
    static int finalized;
    CHECK(lull_init(ram, sizeof ram, NULL) == LULL_OK);
    GC_INIT();
    for (int i = 0; i < 5000; i++)
        GC_REGISTER_FINALIZER(GC_MALLOC(100), count, &finalized, NULL, NULL);
    CHECK(finalized > 4000 && finalized <= 5000);
    CHECK(!GC_expand_hp(1) && !GC_MALLOC(sizeof ram) && GC_get_heap_size() < sizeof ram);
}

int main(void)
{
    RUN(it_uses_the_heap_that_it_finds_and_never_grows_it);
    return finish_tests();
}
