/* Checks of the collector itself, as this compiler built it for this CPU. A stale word on the stack
 * may keep a few objects, so those about reclaiming ask only for most. */
#include "../base/core.h"
#include "check.h"

static const char no_memory[] = "an allocation failed: give the self-test more free memory";
static const char was_lost[] = "a live object was freed: check the compiler's flags, and the RAM";
static const char was_kept[] = "garbage was kept: see that no root covers a bank or a dead stack";

enum {
    SAMPLE = 16,
    MOST_CELLS = 4096
};

struct cell {
    struct cell *next;
    word value;
};

static const struct lull_field cell_fields[] = {LULL_REF(struct cell, next)};
static const struct lull_type cell_type = {LULL_LAYOUT(struct cell, cell_fields)};

static struct lull_stats *read_stats(void)
{
    static struct lull_stats stats; /* large for a small stack */
    lull_get_stats(&stats);
    return &stats;
}

/* As many as take an eighth of the free memory. */
static size_t cells_to_use(void)
{
    return min_of(read_stats()->free / 8 / (2 * sizeof(struct cell)), MOST_CELLS);
}

static struct cell *make_list(size_t length)
{
    struct cell *list = NULL;
    while (length--) {
        struct cell *cell = lull_new(&cell_type);
        if (!cell)
            return NULL;
        cell->value = length;
        LULL_STORE(cell->next, list);
        list = cell;
    }
    return list;
}

static bool list_is_whole(const struct cell *cell, size_t length)
{
    size_t seen = 0;
    for (; cell && lull_base(cell) == cell && cell->value == seen; cell = cell->next)
        seen++;
    return !cell && seen == length;
}

static const char *memory_is_zeroed(struct trial *trial)
{
    (void)trial;
    for (size_t size = 0; size < 200; size += 7) {
        volatile unsigned char *bytes = lull_alloc(size);
        if (!bytes)
            return no_memory;
        if ((word)bytes % GRANULE_BYTES || lull_size((void *)bytes) < size)
            return "an object is misaligned or too short";
        for (size_t i = 0; i < size; i++) {
            if (bytes[i])
                return "a new object is not zero: something else writes to the heap's RAM";
            bytes[i] = 0xFF;
        }
        lull_free((void *)bytes);
    }
    return NULL;
}

/* Puts the address of a new object, plus `offset`, in each of SAMPLE slots `stride` words apart. */
NOINLINE static bool fill_slots(word *slots, size_t stride, size_t offset)
{
    for (size_t i = 0; slots && i < SAMPLE; i++) {
        char *object = lull_alloc_data(GRANULE_BYTES);
        if (!object)
            return false;
        slots[i * stride] = (word)(object + offset);
    }
    return slots != NULL;
}

NOINLINE static size_t count_survivors(const word *slots, size_t stride)
{
    size_t survivors = 0;
    lull_collect();
    for (size_t i = 0; i < SAMPLE; i++)
        survivors += lull_base((const void *)slots[i * stride]) != NULL;
    return survivors;
}

static const char *interior_pointers_keep(struct trial *trial)
{
    (void)trial;
    size_t last_offset = GRANULE_BYTES - lull_core->config.no_spare_byte;
    for (size_t offset = 0; offset < 3; offset++) {
        word *slots = lull_alloc(SAMPLE * sizeof(word));
        if (!fill_slots(slots, 1, offset < 2 ? offset : last_offset))
            return no_memory;
        if (count_survivors(slots, 1) != SAMPLE)
            return was_lost;
    }
    return NULL;
}

static const char *nothing_keeps(word *slots, size_t stride)
{
    lull_lock(); /* so that no other thread's object takes a dead one's place */
    bool filled = fill_slots(slots, stride, 0);
    lull_scrub_stack();
    size_t survivors = filled ? count_survivors(slots, stride) : 0;
    lull_unlock();
    if (!filled)
        return no_memory;
    return survivors > SAMPLE / 4 ? was_kept : NULL;
}

static const char *data_is_not_scanned(struct trial *trial)
{
    (void)trial;
    return nothing_keeps(lull_alloc_data(SAMPLE * sizeof(word)), 1);
}

static const char *types_are_exact(struct trial *trial)
{
    (void)trial;
    struct cell *cells = lull_new_array(&cell_type, SAMPLE);
    return cells ? nothing_keeps(&cells->value, sizeof *cells / sizeof(word)) : no_memory;
}

static const char *long_list_survives(struct trial *trial)
{
    (void)trial;
    size_t length = cells_to_use();
    struct cell *list = make_list(length);
    if (!list)
        return no_memory;
    lull_collect();
    return list_is_whole(list, length) ? NULL : was_lost;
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
    return lull_step() || (SEVERAL_CPUS && read_stats()->phase != LULL_RESTING);
}

static const char *pointers_may_move_between_slices(struct trial *trial)
{
    (void)trial;
    size_t length = min_of(cells_to_use(), 512);
    struct cell *anchor = make_list(length);
    if (!anchor)
        return no_memory;
    lull_collect();
    size_t cycles = read_stats()->counters.cycles;
    bool backwards = false;
    lull_request_cycle();
    while (step_or_look_again() && read_stats()->counters.cycles == cycles) {
        reverse_list(anchor);
        backwards = !backwards;
    }
    if (backwards)
        reverse_list(anchor);
    if (read_stats()->counters.cycles == cycles)
        return "lull_step did not finish a cycle";
    return list_is_whole(anchor, length) ? NULL : was_lost;
}

static const char *idle_time_reclaims(struct trial *trial)
{
    if (!trial->own_heap) /* its threads and handlers may rightly spoil every round */
        return skip(trial, "the heap is in use");
    lull_collect();
    for (size_t cells = cells_to_use(); cells; cells--) {
        if (!lull_new(&cell_type))
            return no_memory;
    }
    size_t used = read_stats()->used;
    lull_request_cycle();
    if (lull_idle(NULL, NULL))
        return "lull_idle did not finish a cycle";
    return read_stats()->used < used ? NULL : was_kept;
}

NOINLINE static lull_status exhaust(void)
{
    void **volatile chain = NULL;
    for (size_t size = read_stats()->free / 4; size >= sizeof(void *); size /= 2) {
        for (void **link; (link = lull_alloc(size)); chain = link)
            *link = chain;
    }
    lull_status why = lull_take_error();
    for (void **next; chain; chain = next) { /* so that a stale word keeps one link, not all */
        next = *chain;
        *chain = NULL;
    }
    return why;
}

static const char *exhaustion_is_survived(struct trial *trial)
{
    if (!trial->own_heap)
        return skip(trial, "the heap is in use");
    lull_status why = exhaust();
    if (why != LULL_NO_MEMORY && why != LULL_FRAGMENTED)
        return "a full heap did not say so";
    lull_scrub_stack();
    return lull_alloc(8 * sizeof(word)) ? NULL : was_kept;
}

static const char *heap_is_sound(struct trial *trial)
{
    (void)trial;
    return lull_verify(NULL) == LULL_OK ? NULL : "the heap is damaged: something else writes to it";
}

const struct check lull_collector_checks[] = {
    {"new objects are aligned and zero", memory_is_zeroed},
    {"a pointer into or just past an object keeps it", interior_pointers_keep},
    {"addresses in data objects keep nothing", data_is_not_scanned},
    {"integers in typed objects keep nothing", types_are_exact},
    {"a long list survives", long_list_survives},
    {"pointers may move between slices", pointers_may_move_between_slices},
    {"idle time reclaims garbage", idle_time_reclaims},
    {"a full heap gives NULL and recovers", exhaustion_is_survived},
    {"the heap passes the verifier", heap_is_sound},
    {NULL, NULL},
};
