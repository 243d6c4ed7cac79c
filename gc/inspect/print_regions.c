/* Collections of regions, and the regions by role. */
#include "../base/print.h"
#include "../plan/generational/space.h"
#include "print_memory.h"
#include "units.h"

void lull_print_regions(const struct lull_sink *sink)
{
    const struct region_space *regions = region_space();
    if (!regions)
        return;
    struct lull_region_stats stats;
    const struct lull_region_counters *counters = &stats.counters;
    lull_lock();
    regions->count(&stats);
    lull_unlock();

    lull_print(sink, "collections  %zu young, %zu mixed, %zu compactions; %zu abandoned, ",
               counters->young_collections, counters->mixed_collections, counters->compactions,
               counters->abandoned);
    lull_print(sink, "the longest took %llu %s\n", lull_time_in_units(counters->longest_pause),
               lull_time_unit());
    lull_print(sink, "survivors    %llu bytes copied, %llu promoted; eden may take %zu\n",
               (unsigned long long)counters->copied, (unsigned long long)counters->promoted,
               stats.eden_size);
    lull_print(sink, "cards        %zu refined, %zu sets made coarse; they take %zu bytes\n",
               counters->refined_cards, counters->coarsened, stats.card_bytes);
    lull_print(sink, "regions           count       live   of %zu bytes each\n", stats.region_size);
    for (unsigned role = 0; role < LULL_ROLES; role++)
        lull_print(sink, "%-12s %10zu %10zu\n", lull_role_name((enum lull_role)role),
                   stats.regions[role], stats.live[role]);
}
