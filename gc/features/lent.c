/* An open hash table, by granule. It has no hook on frees, which would close the caches: the malloc
 * layer tells it of those, and an entry that stays behind only has some other object looked at.
 *
 * The mask covers it, so that handlers can use it. Entries never move within a table, and so the
 * last pause can go through one with interrupts on. */
#include "lent.h"
#include "../plan/incremental/allocate.h"
#include "../trace/object.h"

enum {
    FIRST_LOANS = 16,
    SPARE_PLACES = 4 /* for others who have been told that there is room */
};

#define NEVER_USED ((granule)0)
#define VACATED (~(granule)0)

/* The key is an object's start, or any granule of a variable. The offsets are in bytes from it. */
struct loan {
    granule key;
    size_t from;
    size_t to;
};

static struct {
    struct extension extension;
    struct loan *grown; /* a record, in place of `first` */
    size_t grown_size;
    SHARED size_t count;
    size_t used;    /* with those that are vacated */
    size_t changes; /* for a thread that copies the table unmasked */
    unsigned epoch;
    SHARED bool has_stack;
    SHARED bool overflowed;
    struct loan first[FIRST_LOANS];
} lent;

static struct loan *loans(void)
{
    return lent.grown ? lent.grown : lent.first;
}

static size_t loan_places(void)
{
    return lent.grown ? lent.grown_size : FIRST_LOANS;
}

static bool is_loan(const struct loan *loan)
{
    granule key = ACQUIRE(loan->key);
    return key != NEVER_USED && key != VACATED;
}

/* The entry with that key, or else where it would go. One place is always left unused. */
static struct loan *place_of_loan(struct loan *table, size_t size, granule key)
{
    struct loan *vacant = NULL;
    for (size_t at = (size_t)(key ^ key >> 5 ^ key >> 11);; at++) {
        struct loan *loan = &table[at & (size - 1)];
        if (loan->key == key)
            return loan;
        if (!vacant && !is_loan(loan))
            vacant = loan;
        if (loan->key == NEVER_USED)
            return vacant;
    }
}

static struct loan *find_loan(granule key)
{
    ASSERT_MASKED();
    struct loan *loan = place_of_loan(loans(), loan_places(), key);
    return is_loan(loan) && loan->key == key ? loan : NULL;
}

static void vacate(struct loan *loan)
{
    ASSERT_MASKED();
    RELEASE(loan->key, VACATED);
    struct loan *table = loans();
    const size_t last = loan_places() - 1;
    for (size_t at = lull_divide((word)loan - (word)table,
                                 sizeof *loan); /* no search need go on over these */
         table[at].key == VACATED && table[(at + 1) & last].key == NEVER_USED;
         at = (at - 1) & last) {
        RELEASE(table[at].key, NEVER_USED);
        lent.used--;
    }
    lent.count = lent.count - 1;
    lent.changes++;
}

/* What was noted before lull_shutdown went with that heap. */
static word mask_loans(void)
{
    word saved = mask();
    if (lent.epoch != lull_epoch) {
        zero_up_to(&lent.grown, &lent + 1);
        lent.epoch = lull_epoch;
    }
    return saved;
}

/* Not on a CPU that has not joined, nor in a signal's handler that has interrupted Lull. */
static bool may_mask_loans(void)
{
    return (!SEVERAL_CPUS || cpu_has_joined()) && !is_reentered();
}

static bool is_marked_object(const struct object *object)
{
    return row_marks(row_of(object->bank, object->start)) & bit_of(object->start);
}

/* Gives up if a handler changes the table meanwhile. Needs the lock. */
static void move_loans(struct loan *table, size_t size)
{
    const size_t changes = ACQUIRE(lent.changes);
    size_t count = 0;
    for (const struct loan *loan = loans(), *end = loan + loan_places(); loan < end; loan++) {
        const granule key = ACQUIRE(loan->key);
        if (key == NEVER_USED || key == VACATED || ++count >= size)
            continue;
        struct loan *copy = place_of_loan(table, size, key);
        copy->key = key;
        copy->from = ACQUIRE(loan->from);
        copy->to = ACQUIRE(loan->to);
    }
    word saved = mask();
    const bool holds = lent.changes == changes && count < size;
    struct loan *unused = holds ? lent.grown : table;
    if (holds) {
        lent.grown = table;
        lent.grown_size = size;
        lent.used = count;
    }
    unmask(saved);
    if (unused)
        lull_free_record(unused);
}

static void drop_dead_loans(void)
{
    for (struct loan *loan = loans(), *end = loan + loan_places(); loan < end; loan++) {
        if (!is_loan(loan))
            continue;
        struct object object;
        word saved = mask();
        lull_status status =
            is_loan(loan) ? lull_object_find(address_of(loan->key), &object) : LULL_NOT_IN_HEAP;
        if (status != LULL_NOT_IN_HEAP && (status != LULL_OK || !is_marked_object(&object)))
            vacate(loan);
        unmask(saved);
    }
}

/* Only when the sweep begins is it certain that nothing revives an object. */
static bool tidy_loans(struct extension *self, void *event)
{
    (void)self;
    const enum lull_event_kind kind = *(const enum lull_event_kind *)event;
    if (kind == LULL_SWEEPING_BEGINS)
        drop_dead_loans();
    else if (kind == LULL_CYCLE_ENDS)
        lull_lent_renew_at_once(NULL);
    return false;
}

static const struct extension_ops lent_ops = {.name = "memory of code without the barrier",
                                              .on = {[HOOK_EVENT] = tidy_loans}};

/* The size for a new table, or 0 if this one will do. Half of the places are kept unused, which
 * leaves those to a caller that cannot allocate. */
static size_t places_wanted(void)
{
    word saved = mask_loans();
    const size_t count = lent.count;
    const bool is_crowded = lent.used >= loan_places() / 2;
    const bool is_sparse = loan_places() > 16 * count + 2 * FIRST_LOANS;
    unmask(saved);
    size_t size = is_crowded || is_sparse ? FIRST_LOANS : 0;
    while (size && size < 3 * count)
        size *= 2;
    return size;
}

void lull_lent_renew_at_once(void *unused)
{
    (void)unused;
    ASSERT_LOCKED();
    const size_t size = places_wanted();
    struct request request;
    request_init(&request, granule_of(size * sizeof(struct loan)), NO_OBJECT);
    if (size && lull_take_fully(&request)) {
        zero_pairs(request.block, size * sizeof(struct loan));
        move_loans(request.block, size);
    }
}

static bool is_free_to_allocate(void)
{
    return is_started() && !is_in_a_handler() && may_lock();
}

static void renew_loans(void)
{
    if (!is_extended_by(&lent.extension)) {
        lull_lock();
        if (!is_extended_by(&lent.extension))
            lull_extend(&lent.extension, &lent_ops, 0);
        lull_unlock();
    }
    const size_t size = places_wanted();
    struct loan *table = size ? lull_allocate_record(size * sizeof *table) : NULL;
    if (table) {
        lull_lock();
        move_loans(table, size);
        lull_unlock();
    }
}

bool lull_lent_make_room(void)
{
    if (!may_mask_loans())
        return false;
    if (is_free_to_allocate())
        renew_loans();
    word saved = mask_loans();
    const bool has_room = lent.used + SPARE_PLACES < loan_places();
    unmask(saved);
    return has_room;
}

static bool widen_loan(granule key, size_t from, size_t to, bool or_add)
{
    word saved = mask_loans();
    struct loan *loan = place_of_loan(loans(), loan_places(), key);
    bool noted = loan->key == key;
    if (noted) {
        lent.changes += from < loan->from || to > loan->to;
        RELEASE(loan->from, min_of(loan->from, from));
        RELEASE(loan->to, max_of(loan->to, to));
    } else if (or_add && (loan->key == VACATED || lent.used + 1 < loan_places())) {
        lent.used += loan->key == NEVER_USED;
        lent.count = lent.count + 1;
        RELEASE(loan->from, from);
        RELEASE(loan->to, to);
        RELEASE(loan->key, key);
        lent.changes++;
        noted = true;
    }
    unmask(saved);
    return noted;
}

static void note_loan(granule key, word start, size_t size)
{
    const size_t from = start - (word)address_of(key);
    const size_t to = size == OWN_BLOCK ? size : from + min_of(size, SIZE_MAX / 2);
    if (widen_loan(key, from, to, false))
        return;
    if (size != OWN_BLOCK) /* for which that came before the block */
        lull_lent_make_room();
    if (!widen_loan(key, from, to, true))
        lent.overflowed = true;
}

/* The end of the listed variable around `address`, or 0. */
static word end_of_listed(word address)
{
    const struct lull_listed_static *listed;
    for (size_t left = lull_port_listed_statics(&listed); left--; listed++) {
        if (address - listed_start_of(listed) < listed->size)
            return listed_start_of(listed) + listed->size;
    }
    return 0;
}

static bool may_be_on_a_stack(word address)
{
    if (!is_free_to_allocate())
        return is_started();
    lull_lock();
    const bool is_on_one = on_stack_of(lull_mutator_above(address), (const void *)address);
    lull_unlock();
    return is_on_one;
}

void lull_lend_for_good(const void *start, size_t size)
{
    if (!start || !may_mask_loans()) {
        if (is_reentered())
            note_missed_barrier();
        return;
    }
    struct object object;
    lull_status status = is_started() ? lull_object_find(start, &object) : LULL_NOT_IN_HEAP;
    if (status == LULL_OK || status == LULL_INTERIOR_POINTER)
        note_loan(object.start, (word)start, size);
    else if (status == LULL_NOT_IN_HEAP && end_of_listed((word)start))
        note_loan(granule_of((word)start), (word)start, size);
    else if (!lent.has_stack && may_be_on_a_stack((word)start))
        lent.has_stack = true;
    __asm__ volatile("" : : "r"(start)); /* a key keeps nothing alive */
}

void lull_lend(const void *start, size_t size)
{
    if (!may_mask_loans() || !is_started() || !on_stack_of(current_mutator(), start))
        lull_lend_for_good(start, size);
}

static void forget_loan(const void *block, bool only_own_block)
{
    word saved = mask_loans();
    struct loan *loan = find_loan(granule_of((word)block));
    if (loan && address_of(loan->key) == block && (!only_own_block || loan->to == OWN_BLOCK))
        vacate(loan);
    unmask(saved);
}

void lull_lent_forget(const void *block)
{
    if (lent.count && may_mask_loans())
        forget_loan(block, false);
}

/* The scan comes first, or marking could end in between with neither. */
void lull_adopt(const void *block)
{
    if (!lent.count || !may_mask_loans())
        return;
    word saved = mask_loans();
    const bool is_lent = find_loan(granule_of((word)block));
    unmask(saved);
    if (is_lent) {
        lull_scan_again(block);
        forget_loan(block, true);
    }
}

/* Two variables that meet in a granule share its loan. */
static word end_of_lent_variables(word start)
{
    const word end = end_of_listed(start);
    const word last_byte = start | (GRANULE_BYTES - 1);
    return end && end <= last_byte ? max_of(end, end_of_listed(last_byte)) : end;
}

void lull_lent_visit(void (*visit)(word start, word end))
{
    ASSERT_LOCKED();
    unmask(mask_loans());
    for (const struct loan *loan = loans(), *last = loan + loan_places(); loan < last; loan++) {
        const granule key = ACQUIRE(loan->key);
        if (key == NEVER_USED || key == VACATED)
            continue;
        const word base = (word)address_of(key);
        const size_t from = ACQUIRE(loan->from);
        struct object object;
        lull_status status = lull_object_find(address_of(key), &object);
        word end = status == LULL_NOT_IN_HEAP ? end_of_lent_variables(base + from) : 0;
        if (status == LULL_OK && is_marked_object(&object) &&
            block_kind(object.bank, key) & CONSERVATIVE)
            end = (word)address_of(block_end(object.bank, key));
        if (end > base && end - base > from)
            visit(base + from, base + min_of(end - base, ACQUIRE(loan->to)));
    }
}

bool lull_lent_a_stack(void)
{
    return lent.has_stack;
}

bool lull_lent_too_much(void)
{
    return lent.overflowed;
}
