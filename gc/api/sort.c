/* qsort with the barrier. The C libraries' own swap by bytes, or through memory that no scan sees.
 * This is a merge sort in place: it needs no memory, and keeps equal items in order, as glibc's
 * does. It compares O(n log n) times, and swaps O(n log^2 n) times. */
#include "../base/word.h"
#include <lull.h>
#include <lull/internal/library.h>
#include <lull/plugin.h>

struct sort {
    char *base;
    size_t size;
    lull_order *order; /* or else one of the next two */
    int (*order_with)(const void *left, const void *right, void *arg);
    int (*order_after)(void *arg, const void *left, const void *right);
    void *arg;
};

/* Two sorted runs, side by side. */
struct runs {
    size_t start;
    size_t middle;
    size_t end;
};

static char *item_at(const struct sort *sort, size_t index)
{
    return sort->base + index * sort->size;
}

static bool is_out_of_order(const struct sort *sort, size_t earlier, size_t later)
{
    const char *left = item_at(sort, earlier);
    const char *right = item_at(sort, later);
    if (sort->order)
        return sort->order(left, right) > 0;
    return (sort->order_with ? sort->order_with(left, right, sort->arg)
                             : sort->order_after(sort->arg, left, right)) > 0;
}

static void put_word(volatile any_word *slot, word value)
{
    LULL_PUBLISH(slot, value);
    if (LULL_BARRIER_ON())
        lull_stored((void *)slot, value);
}

/* Items that are not made of aligned words hold no pointer that a scan would see. */
static void swap_items(const struct sort *sort, size_t one, size_t other)
{
    volatile char *left = item_at(sort, one);
    volatile char *right = item_at(sort, other);
    const bool by_words = ((word)left | sort->size) % sizeof(word) == 0;
    for (size_t at = 0; at < sort->size; at += by_words ? sizeof(word) : 1) {
        if (by_words) {
            const word first = *(volatile any_word *)(left + at);
            const word second = *(volatile any_word *)(right + at);
            put_word((volatile any_word *)(left + at), second);
            put_word((volatile any_word *)(right + at), first);
        } else {
            const char first = left[at];
            left[at] = right[at];
            right[at] = first;
        }
    }
}

static void reverse_items(const struct sort *sort, size_t start, size_t end)
{
    while (start + 1 < end)
        swap_items(sort, start++, --end);
}

/* Where the item `pivot` of the other run belongs, from `start` to `end`. */
static size_t place_in_run(const struct sort *sort, size_t start, size_t end, size_t pivot)
{
    while (start < end) {
        const size_t probe = start + (end - start) / 2;
        if (pivot < probe ? is_out_of_order(sort, pivot, probe)
                          : !is_out_of_order(sort, probe, pivot))
            start = probe + 1;
        else
            end = probe;
    }
    return start;
}

static void set_runs(struct runs *runs, size_t start, size_t middle, size_t end)
{
    runs->start = start;
    runs->middle = middle;
    runs->end = end;
}

/* Puts the middle item of the longer run in its place, by exchanging two parts. That leaves a pair
 * of runs on each side of it: the shorter pair in `runs`, and the other in `later`. */
static void split_runs(const struct sort *sort, struct runs *runs, struct runs *later)
{
    const size_t start = runs->start;
    const size_t middle = runs->middle;
    const size_t end = runs->end;
    const bool from_left = middle - start >= end - middle;
    size_t left = start + (middle - start) / 2;
    size_t right = middle + (end - middle) / 2;
    if (from_left)
        right = place_in_run(sort, middle, end, left);
    else
        left = place_in_run(sort, start, middle, right++);
    if (left < middle && middle < right) {
        reverse_items(sort, left, middle);
        reverse_items(sort, middle, right);
        reverse_items(sort, left, right);
    }
    const size_t placed = left + (right - middle) - !from_left;
    const bool first_is_shorter = placed - start < end - placed;
    set_runs(first_is_shorter ? runs : later, start, left, placed);
    set_runs(first_is_shorter ? later : runs, placed + 1, right, end);
}

/* Each pair on the stack is at most half as long as the one before it. */
static void merge_runs(const struct sort *sort, size_t start, size_t middle, size_t end)
{
    struct runs stack[WORD_BITS];
    struct runs runs;
    set_runs(&runs, start, middle, end);
    for (size_t depth = 0;;) {
        if (runs.start < runs.middle && runs.middle < runs.end) {
            split_runs(sort, &runs, &stack[depth++]);
        } else if (depth--) {
            set_runs(&runs, stack[depth].start, stack[depth].middle, stack[depth].end);
        } else {
            return;
        }
    }
}

static void sort_items(struct sort *sort, void *base, size_t count, size_t size)
{
    sort->base = base;
    sort->size = size;
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t middle = run; middle < count; middle += 2 * run) {
            if (is_out_of_order(sort, middle - 1, middle))
                merge_runs(sort, middle - run, middle, min_of(middle + run, count));
        }
    }
}

void lull_qsort(void *base, size_t count, size_t size, lull_order *order)
{
    struct sort sort;
    zero_words(&sort, sizeof sort);
    sort.order = order;
    sort_items(&sort, base, count, size);
}

void lull_qsort_r(void *base, size_t count, size_t size,
                  int (*order)(const void *left, const void *right, void *arg), void *arg)
{
    struct sort sort;
    zero_words(&sort, sizeof sort);
    sort.order_with = order;
    sort.arg = arg;
    sort_items(&sort, base, count, size);
}

void lull_bsd_qsort_r(void *base, size_t count, size_t size, void *arg,
                      int (*order)(void *arg, const void *left, const void *right))
{
    struct sort sort;
    zero_words(&sort, sizeof sort);
    sort.order_after = order;
    sort.arg = arg;
    sort_items(&sort, base, count, size);
}
