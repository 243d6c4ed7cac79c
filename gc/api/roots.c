/* Adding and removing ranges of roots. */
#include "../plan/incremental/allocate.h"
#include <lull/roots.h>

static lull_status add_root(const void *start, size_t size, bool barriered)
{
    lull_status status = INSIST_ON_THREAD("lull_add_root_range or _slots");
    if (status != LULL_OK)
        return status;
    if ((!start && size) || (word)start + size < (word)start)
        return lull_report(LULL_BAD_RANGE);

    /* Allocating the record may collect, and the range may already hold the only pointers. */
    struct root meanwhile;
    meanwhile.start = (word)start;
    meanwhile.end = (word)start + size;
    meanwhile.barriered = meanwhile.allocated = false;
    meanwhile.stacked = true;
    lull_lock();
    lull_root_link(&meanwhile);
    lull_unlock();

    struct root *root = lull_allocate_record(sizeof *root);
    lull_lock();
    lull_root_remove(&meanwhile);
    if (root) {
        root->start = meanwhile.start;
        root->end = meanwhile.end;
        root->barriered = barriered;
        root->allocated = true;
        lull_root_link(root);
    }
    lull_unlock();
    return root ? LULL_OK : reported_error();
}

lull_status lull_add_root_range(const void *start, size_t size)
{
    return add_root(start, size, false);
}

lull_status lull_add_root_slots(const void *slots, size_t count)
{
    if ((word)slots % sizeof(word))
        return lull_report(LULL_MISALIGNED);
    if (count > SIZE_MAX / sizeof(word))
        return lull_report(LULL_BAD_RANGE);
    return add_root(slots, count * sizeof(word), true);
}

lull_status lull_remove_roots(const void *start)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct root *root = lull_root_at((word)start);
    if (root)
        lull_root_remove(root);
    lull_unlock();
    return lull_report(root ? LULL_OK : LULL_NOT_REGISTERED);
}

lull_status lull_exclude_roots(const void *start, size_t size)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    if (!start || (word)start + size < (word)start)
        return lull_report(LULL_BAD_RANGE);
    struct exclusion *exclusion = lull_allocate_record(sizeof *exclusion);
    if (!exclusion)
        return reported_error();

    /* A word that lies only partly inside is still scanned. */
    exclusion->start = round_up((word)start, sizeof(word));
    exclusion->size =
        max_of(round_down((word)start + size, sizeof(word)), exclusion->start) - exclusion->start;
    lull_lock();
    exclusion->next = lull_roots.excluded;
    lull_roots.excluded = exclusion;
    ranges_have_new_gap();
    lull_unlock();
    return LULL_OK;
}
