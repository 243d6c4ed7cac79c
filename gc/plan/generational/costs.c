/* The cost model. Collections count their own work, and this learns what a card, a survivor and a
 * unit of work cost in this program, on this machine. */
#include "policy.h"

enum {
    LEAST_BUDGET = 256,
    MOST_BUDGET = 1 << 22,
    LEAST_EDEN = 64,
    /* A smaller sample is mostly overhead. */
    LEAST_SAMPLE = 64
};

/* Twice what one collection can trace. If more than half survives, there is little to gain from
 * finding out which half, and abandoning the collection is much the cheapest way to promote. */
static size_t least_eden(const struct regions *all)
{
    size_t budget = spare_budget(all->costs.budget, all->costs.roots);
    return max_of(lull_divide(budget, all->costs.survivor) * 2 * 16, LEAST_EDEN);
}

/* The first guesses are for small objects, all of which survive. */
void lull_costs_init(struct regions *all)
{
    ASSERT_LOCKED();
    all->costs.card = 2 * (CARD_WORK + CARD_GRANULES * 4);
    all->costs.survivor = 16 * 16;
    all->costs.copy = 16 * COPY_WORK / 2;
    lull_costs_aim(all);
    all->eden_size = least_eden(all);
}

void lull_costs_aim(struct regions *all)
{
    ASSERT_LOCKED();
    struct costs *costs = &all->costs;
    uint64_t budget = all->config.pause_work;
    uint32_t work = (uint32_t)min_of(costs->work, UINT32_MAX);
    size_t time = all->config.pause_time;
    time -= time / 16; /* for entering and leaving, and for work that is slower than the mean */
    if (time && costs->time)
        budget = lull_divide_long(lull_multiply_long(time, work), costs->time);
    costs->budget = budget > MOST_BUDGET ? MOST_BUDGET : max_of((size_t)budget, LEAST_BUDGET);
    costs->cards = lull_divide(costs->budget, costs->card);
}

size_t lull_costs_of(const struct regions *all, const struct region *region)
{
    size_t cards = min_of(lull_remembered_cards(all, region), MOST_BUDGET / 16);
    size_t rows = region_granules(all) / ROW_GRANULES;
    return cards * min_of(all->costs.card, 4096) +
           (region->live / 16 + 1) * (all->costs.survivor + all->costs.copy) + 2 * REGION_WORK +
           all->capacity / 2 + 2 * REGION_ROW_WORK * rows;
}

/* A moving average, which follows a rise faster than a fall. */
static void blend(size_t *cost, size_t sample)
{
    *cost = max_of(sample > *cost ? (*cost + sample) / 2 : *cost - (*cost - sample) / 8, 1);
}

static void learn_rates(const struct collection *collection, struct costs *costs)
{
    size_t known = collection->root_work + collection->card_work + collection->copy_work +
                   collection->reclaim_work;
    size_t rest = collection->scan.work - min_of(known, collection->scan.work);
    if (collection->cards)
        blend(&costs->card, lull_divide(collection->card_work, collection->cards));
    if (collection->reached >= LEAST_SAMPLE)
        blend(&costs->survivor, lull_divide(rest, collection->reached / 16));
    if (collection->copied >= LEAST_SAMPLE)
        blend(&costs->copy, lull_divide(collection->copy_work, collection->copied / 16));
}

/* Keeps decaying sums, so that a clock that seldom ticks within a pause still gives the right
 * rate. */
static void learn_clock(struct costs *costs, size_t work, uint64_t time)
{
    if (costs->time >= LEAST_SAMPLE || costs->work > SIZE_MAX / 4) {
        costs->work -= costs->work / 4;
        costs->time -= costs->time / 4;
    }
    costs->work += min_of(work, SIZE_MAX / 16);
    costs->time += time > SIZE_MAX / 16 ? SIZE_MAX / 16 : (size_t)time;
}

/* Sizes eden so that a collection takes three quarters of the budget that the roots leave. Just
 * above that it still grows slowly, in case the same objects would survive however large it was,
 * until one more step could be too much. Well above, it shrinks at once. */
static size_t next_eden(const struct collection *collection, size_t eden_used)
{
    const struct regions *all = collection->scan.all;
    size_t spare = spare_budget(all->costs.budget, collection->root_work);
    size_t others = collection->root_work + collection->old_work;
    size_t work = collection->scan.work - min_of(others, collection->scan.work);
    size_t sixteenths = min_of(lull_divide(spare * 12, work + 1), 24);
    size_t most = spare - spare / 8;
    if (work > most || collection->short_of_time)
        return max_of(min_of(eden_used, all->eden_size) / 16 * min_of(sixteenths, 13),
                      all->eden_size / 4);
    if (collection->old_regions || collection->near_limit ||
        work + collection->reclaim_work / 16 > most)
        return all->eden_size;
    return max_of((eden_used / 16 + 1) * max_of(sixteenths, 17), all->eden_size);
}

void lull_costs_learn(const struct collection *collection, size_t eden_used, uint64_t time,
                      bool finished)
{
    ASSERT_LOCKED();
    struct regions *all = collection->scan.all;
    learn_clock(&all->costs, collection->scan.work, time);
    all->costs.roots = collection->root_work;
    if (finished)
        learn_rates(collection, &all->costs);
    lull_costs_aim(all);
    size_t eden =
        finished ? next_eden(collection, eden_used) : min_of(eden_used, all->eden_size) / 4;
    all->eden_size = max_of(eden, least_eden(all));
}
