/* Statics in sections that no script of Lull's names. */
#include "firmware.h"
#include <lull/malloc.h>
#include <lull/stats.h>

#define IN(name) __attribute__((section(name)))

static void *volatile in_noinit IN(".noinit");
static void *volatile in_small_data IN(".sdata") = (void *)1;
static void *volatile in_small_bss IN(".sbss");
static void *volatile in_custom IN(".custom") = (void *)1;
static void *volatile in_table IN("table") = (void *)1;
static void *volatile in_late IN(".late");
static uintptr_t pool[1024] IN(".noinit");

/* Only assembly can ask for a section that takes no room in the image. */
__asm__(".pushsection .zeros, \"aw\", %nobits\n.balign 4\nin_zeros: .space 4\n.popsection");
extern void *volatile in_zeros;

extern void *volatile start_of_table[] __asm__("__start_table");

int main(void)
{
    check(lull_init(pool, sizeof pool, NULL) == LULL_OK, "starts");
    check(is_root(&in_noinit), "noinit_is_a_root");
    check(is_root(&in_small_data), "small_data_is_a_root");
    check(is_root(&in_small_bss), "small_bss_is_a_root");
    check(is_root(&in_custom), "a_custom_section_is_a_root");
    check(is_root(&in_zeros), "a_custom_section_without_contents_is_a_root");
    check(is_root(&in_late), "a_section_beside_the_stack_is_a_root");
    check(is_root(&in_table) && is_root(start_of_table), "a_table_is_a_root_in_its_own_place");
#ifdef OVER_LULL
    lull_shutdown();
    check(lull_malloc_start() == LULL_OK, "malloc_starts");
    struct lull_stats stats;
    lull_get_stats(&stats);
    uintptr_t lowest = (uintptr_t)lull_alloc_data(stats.largest_free - 16) - stats.overhead;
    check(lowest + 64 > (uintptr_t)(pool + LULL_COUNT(pool)) &&
              lowest + 64 > (uintptr_t)&in_zeros && lowest + 64 > (uintptr_t)&in_late,
          "mallocs_heap_begins_after_them");
#endif
    return finish();
}
