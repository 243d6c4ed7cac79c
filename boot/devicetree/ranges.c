#include "ranges.h"

static enum dt_fault insert(struct dt_ranges *set, size_t index, uint64_t start, uint64_t end)
{
    if (set->count == DT_MAX_RANGES)
        return DT_TOO_MANY_RANGES;
    for (size_t i = set->count++; i > index; i--)
        set->at[i] = set->at[i - 1];
    set->at[index] = (struct dt_range){start, end};
    return DT_OK;
}

static void erase(struct dt_ranges *set, size_t index)
{
    set->count--;
    for (size_t i = index; i < set->count; i++)
        set->at[i] = set->at[i + 1];
}

static size_t first_ending_after(const struct dt_ranges *set, uint64_t address)
{
    size_t i = 0;
    while (i < set->count && set->at[i].end <= address)
        i++;
    return i;
}

enum dt_fault dt_ranges_add(struct dt_ranges *set, uint64_t start, uint64_t size)
{
    if (size > UINT64_MAX - start)
        return DT_RANGE_WRAPS;
    if (size == 0)
        return DT_OK;
    uint64_t end = start + size;
    size_t i = first_ending_after(set, start);
    if (i < set->count && set->at[i].start < end)
        return DT_MEMORY_OVERLAPS;

    bool joins_below = i > 0 && set->at[i - 1].end == start;
    bool joins_above = i < set->count && set->at[i].start == end;
    if (joins_below && joins_above) {
        set->at[i - 1].end = set->at[i].end;
        erase(set, i);
    } else if (joins_below) {
        set->at[i - 1].end = end;
    } else if (joins_above) {
        set->at[i].start = start;
    } else {
        return insert(set, i, start, end);
    }
    return DT_OK;
}

enum dt_fault dt_ranges_remove(struct dt_ranges *set, uint64_t start, uint64_t size)
{
    if (size > UINT64_MAX - start)
        return DT_RANGE_WRAPS;
    if (size == 0)
        return DT_OK;
    uint64_t end = start + size;
    size_t i = first_ending_after(set, start);
    if (i < set->count && set->at[i].start < start) {
        enum dt_fault fault =
            set->at[i].end > end ? insert(set, i + 1, end, set->at[i].end) : DT_OK;
        if (fault != DT_OK)
            return fault;
        set->at[i++].end = start;
    }
    while (i < set->count && set->at[i].end <= end)
        erase(set, i);
    if (i < set->count && set->at[i].start < end)
        set->at[i].start = end;
    return DT_OK;
}

bool dt_ranges_hold(const struct dt_ranges *set, uint64_t start, uint64_t size)
{
    size_t i = first_ending_after(set, start);
    return i < set->count && set->at[i].start <= start && size <= set->at[i].end - start;
}
