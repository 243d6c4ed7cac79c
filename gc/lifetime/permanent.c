/* The permanent set.
 *
 * Its objects stay black, so the marker stops at them, and the sweep skips the rows that they fill.
 * When it is sealed nothing in it points out of it. The barrier stays on from then, and watches the
 * rows of those that are written; each cycle scans the watched rows as roots. */
#include "../base/core.h"
#include "../collect/cycle.h"
#include "../object/allocate.h"
#include "../object/object.h"
#include "../smp/hooks.h"

struct permanent_set {
    struct extension extension;
    volatile SHARED bool sealing; /* any object may be about to join */
    struct bank *bank;            /* where this cycle's scan has got to */
    size_t row;
};

static size_t sealed_row(const struct sealed *sealed, granule at)
{
    return (at - sealed->from) / ROW_GRANULES;
}

static void watch(struct sealed *sealed, granule start)
{
    word saved = mask();
    lull_rowset_add(&sealed->watched_rows, sealed_row(sealed, start));
    unmask(saved);
}

/* Spares stores into mortal objects the mask, for which all CPUs would queue. The flag is read
 * first, as the tables are whole only once it has fallen. */
static bool may_be_sealed(const struct bank *bank, granule start)
{
    word saved = pin();
    bool may = lull_core->permanent->sealing || permanent_in_row(bank, start) & bit_of(start);
    unpin(saved);
    return may;
}

static void remember_store(const volatile void *slot)
{
    granule at = granule_of((word)slot);
    struct bank *bank = lull_bank_of(at);
    if (!bank || !bank->sealed || (!SEVERAL_CPUS && at < bank->sealed->from))
        return;
    granule start = lull_chunk_around(bank, at);
    if (SEVERAL_CPUS && !may_be_sealed(bank, start))
        return;

    word saved = mask(); /* another lull_seal may replace the tables */
    struct sealed *sealed = bank->sealed;
    if (start >= sealed->from &&
        (permanent_in_row(bank, start) & bit_of(start) || lull_core->permanent->sealing))
        lull_rowset_add(&sealed->watched_rows, sealed_row(sealed, start));
    unmask(saved);
}

static void begin_permanent(struct extension *self)
{
    struct permanent_set *set = (struct permanent_set *)self;
    set->bank = lull_core->banks;
    set->row = 0;
}

/* Once in a cycle is enough: after that the barrier covers typed objects, and later rounds scan the
 * plain ones with all other marked plain objects. */
static bool scan_watched(struct extension *self, struct round *round)
{
    struct permanent_set *set = (struct permanent_set *)self;
    struct bank *bank = set->bank;
    if (!bank)
        return true;
    round->unclean = true;
    const struct sealed *sealed = bank->sealed;
    size_t number = sealed ? lull_rowset_next(&sealed->watched_rows, set->row) : ROWSET_NONE;
    set->row = number + 1;
    if (number == ROWSET_NONE) {
        set->bank = bank->next;
        return false;
    }

    granule at = sealed->from + number * ROW_GRANULES;
    const struct row *row = row_of(bank, at);
    if (row_plain(row) & sealed->starts[number]) {
        word saved = mask();
        lull_chunk_keep_plain(bank, at);
        unmask(saved);
    }
    /* The marker takes a row with a black plain object to be kept already. So until now, rounds
     * have passed over the mortal plain objects that it has marked here. */
    word due = (ACQUIRE(row->scan) & sealed->starts[number]) | (row_plain(row) & row_marks(row));
    marker_line_up(&lull_core->marker, bank, at, due, false);
    return false;
}

static struct sealed *make_sealed(const struct bank *bank)
{
    granule from = row_start(bank->low);
    size_t rows = (bank->end - from) / ROW_GRANULES + 1;
    struct rowset shape;
    size_t tree_words = lull_rowset_shape(&shape, rows);
    struct sealed *sealed =
        lull_allocate_own(sizeof *sealed + (rows + 2 * tree_words) * sizeof(word));
    if (sealed) {
        sealed->from = from;
        lull_rowset_shape(&sealed->mixed_rows, rows);
        lull_rowset_shape(&sealed->watched_rows, rows);
        sealed->mixed_rows.tree = sealed->starts + rows;
        sealed->watched_rows.tree = sealed->mixed_rows.tree + tree_words;
    }
    return sealed;
}

/* Whether the barrier would see every change to what an object refers to. */
static bool barrier_covers(struct bank *bank, granule start)
{
    enum kind kind = chunk_kind(bank, start);
    struct object object = {bank, start};
    return kind == DATA ||
           (kind == TYPED && !(lull_object_contents(&object).shape & LEADS_OUTWARD));
}

/* Row by row, on a snapshot of each: a handler may be cutting objects from a buffer meanwhile. Such
 * a row stays mixed, as the buffer's start is in it or leads into it. */
static void seal_bank(struct bank *bank, struct sealed *sealed)
{
    bool hole_leads_in = true;
    for (granule at = sealed->from; at < bank->end; at += ROW_GRANULES) {
        struct row *row = row_of(bank, at);
        word saved = mask();
        tile_lock(at); /* a change of kind comes before this, or else finds it sealed */
        word objects = row_objects(row);
        word holes = row_holes(row);
        sealed->starts[sealed_row(sealed, at)] = objects;
        tile_unlock(at);
        unmask(saved);

        plane_set(&row->black, objects);
        if (holes || hole_leads_in)
            lull_rowset_add(&sealed->mixed_rows, sealed_row(sealed, at));
        if (objects | holes)
            hole_leads_in = holes > objects;
        for (; objects; objects &= objects - 1) {
            if (!barrier_covers(bank, at + lowest_bit(objects))) {
                watch(sealed, at);
                break;
            }
        }
    }
}

static struct permanent_set *permanent_set(void)
{
    struct core *core = lull_core;
    if (!core->permanent && (core->permanent = lull_allocate_own(sizeof *core->permanent))) {
        core->permanent->extension.begin = begin_permanent;
        core->permanent->extension.scan_roots = scan_watched;
        lull_extend(&core->permanent->extension);
    }
    return core->permanent;
}

/* Tables for every bank, or NULL if there is no room.
 * Making them adds no object below a bank's present low end. */
static struct sealed *make_all_sealed(void)
{
    struct sealed *first = NULL;
    struct sealed **link = &first;
    for (const struct bank *bank = lull_core->banks; bank; bank = bank->next) {
        if (!(*link = make_sealed(bank))) {
            for (struct sealed *next; first; first = next) {
                next = first->next;
                lull_free_own(first);
            }
            break;
        }
        link = &(*link)->next;
    }
    return first;
}

static void seal_all(struct permanent_set *set, struct sealed *tables)
{
    set->sealing = true;
    for (struct bank *bank = lull_core->banks; bank; bank = bank->next) {
        struct sealed *old = bank->sealed;
        bank->sealed = tables;
        if (old)
            lull_smp_confirm(); /* a handler may be reading it */
        if (old)
            lull_free_own(old);
        tables = tables->next;
    }
    lull_core->remember = remember_store;
    RELEASE(lull_barrier_on, true);
    lull_smp_confirm(); /* or a handler could give a sealed object a new child unseen */
    for (struct bank *bank = lull_core->banks; bank; bank = bank->next)
        seal_bank(bank, bank->sealed);
    set->sealing = false;
}

/* Allocating the tables must not start a cycle, or run the user's out-of-memory handler. */
static lull_status seal_stopped(struct core *core)
{
    bool (*out_of_memory)(size_t, lull_status, void *) = core->config.out_of_memory;
    core->config.out_of_memory = NULL;
    core->inhibitions++;
    struct permanent_set *set = permanent_set();
    struct sealed *tables = set ? make_all_sealed() : NULL;
    core->inhibitions--;
    core->config.out_of_memory = out_of_memory;
    if (!tables)
        return LULL_NO_MEMORY;
    seal_all(set, tables);
    return LULL_OK;
}

lull_status lull_seal(void)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct core *core = lull_core;
    if ((status = lull_run(COLLECT)) == LULL_OK) {
        lull_stop_others();
        status = seal_stopped(core);
        lull_resume_others();
    }
    lull_unlock();
    return lull_report(status);
}

bool lull_is_permanent(const void *address)
{
    granule start = granule_of((word)lull_base(address));
    word saved = pin(); /* another lull_seal may replace the tables */
    bool permanent = start && permanent_in_row(lull_bank_of(start), start) & bit_of(start);
    unpin(saved);
    return permanent;
}
