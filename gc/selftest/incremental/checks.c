/* Checks of what the small plan lacks: types, slices and the verifier. */
#include "../../base/atomic.h"
#include "../check.h"
#include "../objects.h"

static const struct lull_field cell_fields[] = {LULL_REF(struct cell, next)};
static const struct lull_type cell_type = {LULL_LAYOUT(struct cell, cell_fields)};

struct cell *lull_selftest_new_cell(void)
{
    return lull_new(&cell_type);
}

bool lull_selftest_has_spare_byte(void)
{
    struct lull_config config;
    return lull_get_config(&config) == LULL_OK && !config.no_spare_byte;
}

static const char *types_are_exact(struct trial *trial)
{
    (void)trial;
    struct cell *cells = lull_new_array(&cell_type, SAMPLE);
    return cells ? lull_selftest_nothing_keeps(&cells->value, sizeof *cells / sizeof(word))
                 : lull_advice_on_no_memory;
}

static void reverse_list(struct cell *anchor)
{
    struct cell *reversed = NULL;
    for (struct cell *next, *cell = anchor->next; cell; cell = next) {
        next = cell->next;
        LULL_STORE(cell->next, reversed);
        reversed = cell;
    }
    LULL_STORE(anchor->next, reversed);
}

/* lull_step may find nothing to do while another CPU is just beginning the cycle. */
static bool step_or_look_again(void)
{
    return lull_step() || (SEVERAL_CPUS && lull_selftest_stats()->phase != LULL_RESTING);
}

static const char *pointers_may_move_between_slices(struct trial *trial)
{
    (void)trial;
    size_t length = min_of(lull_selftest_cells_to_use(), 512);
    struct cell *anchor = lull_selftest_make_list(length);
    if (!anchor)
        return lull_advice_on_no_memory;
    lull_collect();
    size_t cycles = lull_selftest_stats()->counters.cycles;
    bool backwards = false;
    lull_request_cycle();
    while (step_or_look_again() && lull_selftest_stats()->counters.cycles == cycles) {
        reverse_list(anchor);
        backwards = !backwards;
    }
    if (backwards)
        reverse_list(anchor);
    if (lull_selftest_stats()->counters.cycles == cycles)
        return "lull_step did not finish a cycle";
    return lull_selftest_list_is_whole(anchor, length) ? NULL : lull_advice_on_loss;
}

static const char *idle_time_reclaims(struct trial *trial)
{
    if (!trial->own_heap) /* its mutators and handlers may invalidate every root scan */
        return skip(trial, "the heap is in use");
    lull_collect();
    for (size_t cells = lull_selftest_cells_to_use(); cells; cells--) {
        if (!lull_new(&cell_type))
            return lull_advice_on_no_memory;
    }
    size_t used = lull_selftest_stats()->used;
    lull_request_cycle();
    if (lull_idle(NULL, NULL))
        return "lull_idle did not finish a cycle";
    while (lull_selftest_stats()->phase != LULL_RESTING && lull_step())
        continue; /* each masked round has given way to an interrupt */
    return lull_selftest_stats()->used < used ? NULL : lull_advice_on_garbage;
}

static const char *heap_is_sound(struct trial *trial)
{
    (void)trial;
    return lull_verify(NULL) == LULL_OK ? NULL : "the heap is damaged: something else writes to it";
}

const struct check lull_plan_checks[] = {
    {"integers in typed objects keep nothing", types_are_exact},
    {"pointers may move between slices", pointers_may_move_between_slices},
    {"idle time reclaims garbage", idle_time_reclaims},
    {"the heap passes the verifier", heap_is_sound},
    {NULL, NULL},
};
