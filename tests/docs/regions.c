#include "manual.h"
#include <lull/keep.h>
#include <lull/port.h>
#include <lull/roots.h>

#include "regions/regions-1.inc"
#include "regions/regions-2.inc"
#include "regions/regions-3.inc"

static uintptr_t device; /* a complement, which no scan takes for a pointer */

static void dma_start(uintptr_t address)
{
    device = ~address;
}

#include "regions/what-moves-1.inc"

static void begin_transfer(void)
{
    struct entry *entry = lull_new(&entry_type);
    entry->key = 7;
    CHECK(start_transfer(entry));
}

int main(void)
{
    static _Alignas(16) char ram[256 << 10];
    CHECK(start_heap(ram, sizeof ram));
    play(begin_transfer);
    CHECK_OK(lull_collect_young());
    const struct entry *entry = (const struct entry *)~device;
    CHECK(lull_base(entry) == entry && entry->key == 7);

#include "regions/settings-1.inc"
    CHECK_OK(lull_get_region_config(&config));
    CHECK_EQ(config.pause_time, 50000);
    return 0;
}
