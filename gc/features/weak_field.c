/* Weak fields: making their holders, and reading and writing them. */
#include "weak_field.h"
#include "../plan/incremental/allocate.h"
#include <lull/weak.h>

/* The link that points to a bank's sets, or the NULL that ends the list. */
static struct weak_sets *SHARED *link_to_sets(struct weak_fields *weak, const struct bank *bank)
{
    struct weak_sets *SHARED *link = &weak->first;
    while (*link && (*link)->bank != bank)
        link = &(*link)->next;
    return link;
}

struct weak_sets *lull_weak_sets_of(struct weak_fields *weak, const struct bank *bank)
{
    return *link_to_sets(weak, bank);
}

static size_t rows_of(const struct bank *bank)
{
    return row_number(bank, bank->end) + 1;
}

static size_t set_bytes(const struct bank *bank)
{
    size_t words = lull_bitset_words(rows_of(bank)) + lull_bitset_words(bank->end - bank->origin);
    return sizeof(struct weak_sets) + words * sizeof(word);
}

/* Frees `sets` if another thread was quicker. Needs the lock. */
static void add_sets(struct weak_fields *weak, struct bank *bank, struct weak_sets *sets)
{
    ASSERT_LOCKED();
    struct weak_sets *SHARED *link = link_to_sets(weak, bank);
    if (*link) {
        lull_free_record(sets);
        return;
    }
    sets->next = NULL;
    sets->bank = bank;
    word *rest = lull_bitset_place(&sets->holders, sets->trees, rows_of(bank));
    lull_bitset_place(&sets->targets, rest, bank->end - bank->origin);
    bitset_clear(&sets->holders);
    bitset_clear(&sets->targets);
    compiler_fence(); /* a handler that finds it finds it whole */
    *link = sets;
}

static void request_sets(struct request *request, const struct bank *bank)
{
    request_init(request, granule_of(set_bytes(bank) + GRANULE_BYTES - 1), NO_OBJECT);
}

/* Makes the sets at once, as a handler may allocate a holder in any bank and cannot make them. A
 * new bank has room for its own. */
static bool cover_new_bank(struct extension *self, void *bank)
{
    struct request request;
    request_sets(&request, bank);
    request.only = bank;
    struct weak_sets *sets = lull_take_fully(&request);
    ASSERT(sets);
    add_sets((struct weak_fields *)self, bank, sets);
    return false;
}

static const struct feature_model weak_fields_model = {
    .ops = {.name = "weak fields",
            .rank = RANK_WEAK,
            .on = {[HOOK_BANK_ADDED] = cover_new_bank,
                   [HOOK_CLEAR] = lull_weak_clear_some,
                   [HOOK_CLEAR_AT_ONCE] = lull_weak_clear_all,
                   [HOOK_FREED] = lull_weak_bury,
                   [HOOK_OBJECT_MOVED] = lull_weak_follow,
                   [HOOK_EXHAUSTED] = lull_weak_make_room}},
    .size = sizeof(struct weak_fields),
    .most_tree_bits = 1,
};

/* The sets need no zeroing, which would take time in proportion to the bank. */
static bool cover_all_banks(struct weak_fields *weak)
{
    for (struct bank *bank = lull_pool.banks; bank && !weak->covered; bank = bank->next) {
        if (lull_weak_sets_of(weak, bank))
            continue;
        struct request request;
        request_sets(&request, bank);
        struct weak_sets *sets = lull_check_thread() == LULL_OK ? lull_allocate(&request) : NULL;
        if (!sets)
            return false;
        lull_lock();
        add_sets(weak, bank, sets);
        lull_unlock();
    }
    weak->covered = true;
    return true;
}

/* Records a new holder. Once one call has succeeded it allocates nothing, and may be called from
 * anywhere. */
static bool watch_holder(const void *object)
{
    struct weak_fields *weak = lull_feature_start(&weak_fields_model);
    if (!weak || !(weak->covered || cover_all_banks(weak)))
        return false;
    granule start = granule_of((word)object);
    struct weak_sets *sets = lull_weak_sets_of(weak, lull_bank_of(start));
    if (sets)
        watch_row(sets, start);
    return sets;
}

static void watch_target(word target)
{
    const struct bank *bank = lull_bank_of(granule_of(target));
    struct weak_fields *weak = bank ? lull_feature_find(&weak_fields_model) : NULL;
    struct weak_sets *sets = weak ? lull_weak_sets_of(weak, bank) : NULL;
    if (sets) {
        word saved = mask();
        lull_bitset_add(&sets->targets, granule_of(target) - bank->origin);
        unmask(saved);
    }
}

/* Only a revival brings the marker here after marking. A tool that changes the field has moved its
 * target. */
static bool trace_weak(struct lull_tracer *tracer, const char *holder, size_t *cursor)
{
    (void)cursor;
    any_word *slot = field_slot(tracer->field, holder);
    if (tracer->marker && lull_marking)
        return true;
    word before = ACQUIRE(*slot);
    if (tracer->marker)
        lull_weak_clear_field(tracer, slot, before);
    else
        lull_tracer_take(tracer, slot, before);
    word after = ACQUIRE(*slot);
    if (after && (tracer->marker || after != before))
        watch_target(after);
    return true;
}

const struct lull_field_kind lull_weak_kind = {.trace = trace_weak, .watch = watch_holder};

void *lull_weak_field_get(const volatile void *slot)
{
    if (!is_started())
        return fail(LULL_NOT_STARTED);
    struct weak_read read;
    begin_weak_read(&read);
    word target = ACQUIRE(*(const volatile any_word *)slot);
    return end_weak_read(&read, is_in_tombstone(target) ? 0 : target);
}

void lull_weak_field_set(volatile void *slot, const void *target)
{
    if (!is_started()) {
        lull_report(LULL_NOT_STARTED);
        return;
    }
    if (is_reentered())
        lull_refuse_reentry();
    const void *volatile keep_alive = target;
    RELEASE(*(volatile any_word *)slot, (word)target);
    report_weak_store(slot, target);
    watch_target((word)keep_alive);
    (void)keep_alive;
}
