/* The stages of a root scan. */
#include "roots.h"

#define HOOK_OF(stage) ((enum hook)(HOOK_SCAN_ROOTS + (stage) / 2 - STAGE_EXTENSIONS / 2))

void lull_root_scan_enter(enum stage stage)
{
    if (stage == STAGE_RANGES)
        ranges_refresh();
    struct roots *roots = as_base(&lull_roots);
    struct root_scan *scan = &roots->scan;
    scan->stage = stage;
    scan->bank = lull_pool.banks;
    scan->root = roots->ranges;
    scan->extension = lull_extensions.first;
    scan->mutator = roots->mutators;
    scan->part = scan->at = scan->limit = 0;
}

size_t lull_row_in_use(const struct bank *bank, size_t from)
{
    granule at = touched_from(bank, max_of(numbered_row(bank, from), first_row(bank)));
    return at < bank->end ? row_number(bank, at) : BITSET_NONE;
}

/* Lines up the next row's marked unbarriered objects for a visit. */
static bool rescan_objects(struct root_scan *scan)
{
    struct bank *bank = scan->bank;
    if (FAVOUR_SPEED && LIKELY(!scan->every_row))
        return lull_rescan_quickly(scan) && !(scan->bank = bank->next);
    size_t number = UNLIKELY(scan->every_row) ? scan->every_row(bank, scan->part)
                                              : bitset_next_after(&bank->rescan_rows, scan->part);
    scan->part = number + 1;
    if (number == BITSET_NONE)
        return !(scan->bank = bank->next);

    granule at = numbered_row(bank, number);
    const struct row *row = row_of(bank, at);
    marker_line_up(&lull_marker, bank, at, unbarriered_in(bank, row) & row_marks(row), true);
    return false;
}

bool lull_root_scan_step(void)
{
    ASSERT_LOCKED();
    struct root_scan *scan = as_base(&lull_roots.scan);
    if (scan->stage == STAGE_OBJECTS)
        return rescan_objects(scan);
    if (scan->stage == STAGE_RANGES)
        return lull_ranges_scan();
    _Static_assert(HOOK_OF(STAGE_FIXPOINT) == HOOK_FIXPOINT &&
                       HOOK_OF(STAGE_CLEARING) == HOOK_CLEAR,
                   "every second stage has the next hook");
    return lull_step_extension(scan, HOOK_OF(scan->stage));
}

bool lull_revival_step(struct revival *revival)
{
    struct marker *marker = &lull_marker;
    if (!lull_marker_drain(marker, marker->work + marker->piece) ||
        !lull_step_extension(&revival->pass, HOOK_FIXPOINT))
        return false;
    if (revival->progress == marker_progress(marker) || !is_hooked(HOOK_FIXPOINT))
        return true;
    revival->progress = marker_progress(marker);
    revival->pass.extension = lull_extensions.first;
    revival->pass.part = revival->pass.at = 0;
    return false;
}
