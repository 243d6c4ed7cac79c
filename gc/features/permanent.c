/* The permanent set.
 *
 * Its objects are immortal: they stay black, so the marker stops at them, and the sweep skips the
 * rows that they fill. At sealing, nothing in the set points out of it. The barrier stays on from
 * then, and keeps a remembered set of the rows with permanent objects that have been written. Rows
 * with objects that the barrier does not cover are in it from the start. Each cycle scans those
 * rows as roots. */
#include "../plan/incremental/cache.h"
#include "../plan/incremental/pacer.h"
#include "../plan/incremental/world.h"
#include "../plan/plan.h"
#include "../sync/context.h"
#include "../trace/extension.h"
#include "../trace/object.h"

/* The share of the set on one side of a bank. */
struct sealed {
    struct sealed *next;
    struct bank *bank;
    granule from;                  /* the first row covered; row numbers count from it */
    granule to;                    /* the row after the last */
    struct bitset mixed_rows;      /* those that the sweep cannot skip */
    struct bitset remembered_rows; /* those with objects that may point out of the set */
    word starts[];                 /* of the permanent objects in each row */
};

struct permanent_set {
    struct extension extension;
    /* Another lull_seal frees these after a handshake, so readers without the lock must disable
     * migration. */
    struct sealed *SHARED tables;
    SHARED granule low; /* the lowest `from` */
    /* No table covers this range, and most stores go there. It only ever narrows, so a reader may
     * have an old value of either end. */
    SHARED granule open_start;
    SHARED granule open_end;
    volatile SHARED bool sealing; /* any object may be about to join */
    size_t trusted_until; /* the count of withdrawals, if fields had the barrier at sealing */
    const struct sealed *scanning;
    size_t row;
};

static size_t sealed_row(const struct sealed *sealed, granule at)
{
    return (at - sealed->from) / ROW_GRANULES;
}

/* NULL if no permanent object can lie there. */
static struct sealed *sealed_in(const struct permanent_set *set, const struct bank *bank,
                                granule at)
{
    struct sealed *sealed = set->tables;
    while (sealed && (sealed->bank != bank || at < sealed->from || at >= sealed->to))
        sealed = sealed->next;
    return sealed;
}

static bool is_permanent(const struct sealed *sealed, granule start)
{
    return sealed && sealed->starts[sealed_row(sealed, start)] & bit_of(start);
}

static bool find_permanent(struct extension *self, void *event)
{
    struct immortals *found = event;
    const struct sealed *sealed = sealed_in((struct permanent_set *)self, found->bank, found->row);
    if (!sealed)
        return false;
    size_t number = sealed_row(sealed, found->row);
    found->starts = sealed->starts[number];
    if (found->for_sweep) {
        size_t mixed = lull_bitset_next(&sealed->mixed_rows, number);
        found->mortal = mixed == BITSET_NONE ? sealed->to : sealed->from + mixed * ROW_GRANULES;
    }
    return true;
}

static bool refuse_permanent(struct extension *self, void *event)
{
    struct release *release = event;
    granule start = release->object.start;
    if (!is_permanent(sealed_in((struct permanent_set *)self, release->object.bank, start), start))
        return false;
    release->status = LULL_PERMANENT;
    return true;
}

/* The table for an object that is permanent or may be about to be; or NULL. Reads `sealing` first,
 * as the tables are complete only once that is false. */
static struct sealed *may_be_sealed(const struct permanent_set *set, const struct bank *bank,
                                    granule start)
{
    bool sealing = set->sealing;
    struct sealed *sealed = sealed_in(set, bank, start);
    return sealing || is_permanent(sealed, start) ? sealed : NULL;
}

NOINLINE static void remember_row(const struct permanent_set *set, granule at)
{
    const struct bank *bank = lull_bank_of(at);
    granule start = bank ? lull_block_around(bank, at) : 0;

    word saved = disable_migration();
    bool may = start && (!SEVERAL_CPUS || may_be_sealed(set, bank, start));
    enable_migration(saved);
    if (!may)
        return;
    saved = mask();
    struct sealed *sealed = may_be_sealed(set, bank, start);
    if (sealed)
        lull_bitset_add(&sealed->remembered_rows, sealed_row(sealed, start));
    unmask(saved);
}

static inline bool remember_object(struct extension *self, void *address)
{
    const struct permanent_set *set = (const struct permanent_set *)self;
    const granule at = granule_of((word)address);
    if ((at < set->open_start || at >= set->open_end) && at >= set->low)
        remember_row(set, at);
    return false;
}

static bool remember_store(struct extension *self, void *event)
{
    return remember_object(self, (void *)((const struct store *)event)->slot);
}

static bool begin_permanent(struct extension *self, void *event)
{
    (void)event;
    struct permanent_set *set = (struct permanent_set *)self;
    set->scanning = set->tables;
    set->row = 0;
    return false;
}

/* Every row is due if a field may have been written without the barrier since sealing. */
static size_t next_row_due(const struct permanent_set *set, const struct sealed *sealed)
{
    if (set->trusted_until == lull_cycle.withdrawals && lull_roots.scan.fields_barriered)
        return lull_bitset_next(&sealed->remembered_rows, set->row);
    return set->row < sealed_row(sealed, sealed->to) ? set->row : BITSET_NONE;
}

/* Scans one remembered row. Once in a cycle is enough: after that the barrier covers them, or root
 * rescans do, like any that are marked. */
static bool scan_remembered(struct extension *self, void *event)
{
    (void)event;
    struct permanent_set *set = (struct permanent_set *)self;
    const struct sealed *sealed = set->scanning;
    if (!sealed)
        return true;
    note_new_work();

    size_t number = next_row_due(set, sealed);
    set->row = number + 1;
    if (number == BITSET_NONE) {
        set->scanning = sealed->next;
        return false;
    }
    granule at = sealed->from + number * ROW_GRANULES;
    const struct row *row = row_of(sealed->bank, at);
    word unbarriered = unbarriered_in(sealed->bank, row);
    if (unbarriered & sealed->starts[number])
        lull_marker_rescan_row(&lull_marker, sealed->bank, at);
    /* The marker assumes that a row with a black unbarriered object is in `rescan_rows` already,
     * and permanent objects are always black. So rescans have so far missed the mortal unbarriered
     * objects that it marked here: visit those too. */
    word due = (ACQUIRE(row->kind_scan) & sealed->starts[number]) | (unbarriered & row_marks(row));
    marker_line_up(&lull_marker, sealed->bank, at, due, false);
    return false;
}

static const struct extension_ops permanent_ops = {
    .name = "permanent set",
    .rank = RANK_FIRST,
    .on = {[HOOK_IMMORTALS] = find_permanent,
           [HOOK_STORED] = remember_store,
           [HOOK_KIND_CHANGED] = remember_object,
           [HOOK_SCAN_ROOTS] = scan_remembered,
           [HOOK_CYCLE_BEGINS] = begin_permanent,
           [HOOK_MAY_FREE] = refuse_permanent,
           [HOOK_FREE] = refuse_permanent},
};

/* Not lull_allocate_record: sealing must not start a cycle, or run the out-of-memory handler. */
static void *take_zeroed(size_t bytes)
{
    void *record = lull_take_record(bytes);
    if (record)
        zero_pairs(record, round_up(bytes, GRANULE_BYTES));
    lull_pacer_charge();
    return record;
}

static struct sealed *make_sealed(struct bank *bank, struct extent side)
{
    granule from = row_start(side.start);
    size_t rows = (round_up(side.end, ROW_GRANULES) - from) / ROW_GRANULES;
    struct sealed *sealed =
        take_zeroed(sizeof *sealed + (rows + 2 * lull_bitset_words(rows)) * sizeof(word));
    if (sealed) {
        sealed->bank = bank;
        sealed->from = from;
        sealed->to = from + rows * ROW_GRANULES;
        word *next = lull_bitset_place(&sealed->mixed_rows, sealed->starts + rows, rows);
        lull_bitset_place(&sealed->remembered_rows, next, rows);
    }
    return sealed;
}

static void free_tables(struct sealed *tables)
{
    for (struct sealed *next; tables; tables = next) {
        next = tables->next;
        lull_free_record(tables);
    }
}

/* Tables for every bank, or NULL if there is no room. Making them adds no object to what is
 * untouched at present. */
static struct sealed *make_tables(void)
{
    struct sealed *first = NULL;
    struct sealed **link = &first;
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        struct extent sides[2];
        sides[SMALL_SIDE] = touched_side(bank, SMALL_SIDE);
        sides[LARGE_SIDE] = touched_side(bank, LARGE_SIDE);
        for (size_t i = 0; i < LULL_COUNT(sides) && length_of(sides[i]); i++) {
            if (!(*link = make_sealed(bank, sides[i]))) {
                free_tables(first);
                return NULL;
            }
            link = &(*link)->next;
        }
    }
    return first;
}

/* Whether the barrier would see every change to what an object refers to. */
static bool barrier_covers(struct bank *bank, granule start)
{
    enum kind kind = block_kind(bank, start);
    struct object object = {bank, start};
    return kind == POINTER_FREE ||
           (kind == TYPED && !(lull_object_contents(&object).shape & LEADS_OUTWARD));
}

/* Works on a snapshot of each row, as a handler may be cutting objects from a buffer meanwhile.
 * Such a row counts as mixed, since the buffer starts in it or extends into it. */
static void seal_bank(struct sealed *sealed)
{
    struct bank *bank = sealed->bank;
    bool starts_in_non_object = true;
    for (granule at = sealed->from; at < sealed->to; at += ROW_GRANULES) {
        struct row *row = row_of(bank, at);
        word saved = mask();
        tile_lock(at); /* lull_become comes before this, or else finds the object sealed */
        word objects = row_objects(row);
        word non_objects = row_non_objects(row);
        if (owner_of(bank, at) == UNCOLLECTABLE_OWNER) { /* those must stay free to go */
            non_objects |= objects;
            objects = 0;
        }
        sealed->starts[sealed_row(sealed, at)] = objects;
        tile_unlock(at);
        unmask(saved);

        plane_set(&row->black, objects);
        if (non_objects || starts_in_non_object)
            lull_bitset_add(&sealed->mixed_rows, sealed_row(sealed, at));
        if (objects | non_objects)
            starts_in_non_object = non_objects > objects;
        while (objects && barrier_covers(bank, at + lowest_bit(objects)))
            objects &= objects - 1;
        if (objects) {
            saved = mask();
            lull_bitset_add(&sealed->remembered_rows, sealed_row(sealed, at));
            unmask(saved);
        }
    }
}

static void open_largest_bank(struct permanent_set *set)
{
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        if (bank->end - bank->floor > set->open_end - set->open_start) {
            set->open_start = bank->floor;
            set->open_end = bank->end;
        }
    }
}

/* Keeps the longer of the parts on either side of a table. */
static void narrow_open_range(struct permanent_set *set, const struct sealed *sealed)
{
    const granule start = set->open_start;
    const granule end = set->open_end;
    if (sealed->to <= start || sealed->from >= end)
        return;
    const granule from = max_of(sealed->from, start);
    const granule to = min_of(sealed->to, end);
    if (from - start > end - to)
        set->open_end = from;
    else
        set->open_start = to;
}

static lull_status seal_stopped(void)
{
    ASSERT_LOCKED();
    struct permanent_set *set = (struct permanent_set *)lull_extension_of(&permanent_ops);
    bool is_new = !set;
    struct sealed *tables = set || (set = take_zeroed(sizeof *set)) ? make_tables() : NULL;
    if (!tables) {
        if (set && is_new)
            lull_free_record(set);
        return LULL_NO_MEMORY;
    }

    struct sealed *old = set->tables;
    granule low = tables->from;
    if (is_new)
        open_largest_bank(set);
    for (const struct sealed *each = tables; each; each = each->next) {
        low = min_of(low, each->from);
        narrow_open_range(set, each);
    }
    set->trusted_until =
        is_promised(LULL_FIELDS_USE_THE_BARRIER) ? lull_cycle.withdrawals : SIZE_MAX;
    set->low = low;
    set->sealing = true;
    set->tables = tables;
    if (is_new)
        lull_extend(&set->extension, &permanent_ops, 0);
    /* Otherwise a handler on another CPU could still be reading the old tables, or store into a
     * sealed object with the barrier off. */
    lull_world_synchronize();
    lull_cache_close();
    free_tables(old);
    for (; tables; tables = tables->next)
        seal_bank(tables);
    set->sealing = false;
    return LULL_OK;
}

lull_status lull_seal(void)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    if ((status = lull_plan_collect(true)) == LULL_OK) {
        lull_world_stop();
        status = seal_stopped();
        lull_world_resume();
    }
    lull_unlock();
    return lull_report(status);
}

bool lull_is_permanent(const void *address)
{
    granule start = granule_of((word)lull_base(address));
    word saved = mask_local();
    bool permanent = start && immortals_in_row(lull_bank_of(start), start) & bit_of(start);
    unmask_local(saved);
    return permanent;
}
