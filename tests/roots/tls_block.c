/* picolibc lets a program take its thread-local block from malloc, be that its own or Lull's. */
#include "firmware.h"
#include <stdlib.h>

#include <picotls.h>

static _Thread_local void *volatile in_tls;

static NOINLINE uintptr_t use_new_block(void)
{
    void *block = malloc(_tls_size());
    _init_tls(block);
    _set_tls(block);
    return ~(uintptr_t)block;
}

/* Apart, so that the compiler reads the thread pointer anew and keeps no copy of it. */
static NOINLINE bool thread_local_is_a_root(void)
{
    return is_root(&in_tls);
}

int main(void)
{
#ifdef OVER_LULL
    void *volatile before = malloc(100);
    const uintptr_t hidden = use_new_block();
    free(before);
    check(survives(hidden), "the_block_stays_allocated");
#else
    static uintptr_t pool[1024];
    check(lull_init(pool, sizeof pool, NULL) == LULL_OK, "starts");
    use_new_block();
#endif
    check(thread_local_is_a_root(), "a_thread_local_in_the_block_is_a_root");
    return finish();
}
