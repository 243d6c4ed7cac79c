/* The stages of a root scan. */
#include "roots.h"

void lull_root_scan_enter(enum stage stage)
{
    struct root_scan *scan = &lull_roots.scan;
    scan->stage = stage;
    scan->bank = lull_pool.banks;
    scan->root = lull_roots.ranges;
    scan->extension = lull_extensions.first;
    scan->mutator = lull_roots.mutators;
    scan->part = scan->at = scan->limit = 0;
}

/* Lines up the next row's marked conservative objects for a visit. */
static bool rescan_objects(struct root_scan *scan)
{
    struct bank *bank = scan->bank;
    size_t number = bitset_next_after(&bank->rescan_rows, scan->part);
    scan->part = number + 1;
    if (number == BITSET_NONE)
        return !(scan->bank = bank->next);
    granule at = numbered_row(bank, number);
    const struct row *row = row_of(bank, at);
    marker_line_up(&lull_marker, bank, at, row_conservative(row) & row_marks(row), true);
    return false;
}

static bool step_extension(struct root_scan *scan, enum hook hook)
{
    struct extension *extension = scan->extension;
    if (!extension)
        return true;
    if (!listens_to(extension, hook) || extension->ops->on[hook](extension, scan)) {
        scan->extension = extension->next;
        scan->part = scan->at = 0;
    }
    return false;
}

bool lull_root_scan_step(void)
{
    ASSERT_LOCKED();
    struct root_scan *scan = &lull_roots.scan;
    if (scan->stage == STAGE_OBJECTS)
        return rescan_objects(scan);
    if (scan->stage == STAGE_RANGES)
        return lull_ranges_scan();
    static const uint8_t hooks[] = {[STAGE_EXTENSIONS] = HOOK_SCAN_ROOTS,
                                    [STAGE_FIXPOINT] = HOOK_FIXPOINT,
                                    [STAGE_CLEARING] = HOOK_CLEAR};
    return step_extension(scan, (enum hook)hooks[scan->stage]);
}
