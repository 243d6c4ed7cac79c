#include "banks.h"

enum {
    /* So many are tried in the order added. Among more, a search starts where the last ended. */
    FEW_BANKS = 8
};

/* The added banks form a list by address, with Myers's skew-binary jump pointers. A jump is only a
 * short cut to some lower bank, so a handler can search while they are worked out anew. */
struct added_bank {
    struct added_bank *SHARED below;
    struct added_bank *SHARED jump;
    struct added_bank *above;
    size_t rank;
    struct bank bank;
};

static struct {
    struct added_bank *SHARED highest;
    struct bank *rover;    /* NULL while there are few */
    struct bank *roomiest; /* of those in general use; it has the run that is kept */
    size_t longest;        /* the most granules that any bank has, or could by joining others */
} added;

/* Masked, so that no preempted thread is left in a bank that is removed. */
static struct bank *added_above(word address, struct bank *first)
{
    word saved = mask_local();
    struct added_bank *found = NULL;
    for (struct added_bank *each = added.highest;
         each && address < each->bank.base + ACQUIRE(each->bank.size);) {
        struct added_bank *jump = each->jump;
        found = each;
        each = jump && address < jump->bank.base ? jump : each->below;
    }
    bool is_lower = found && !(first && first->base < found->bank.base);
    unmask_local(saved);
    return is_lower ? &found->bank : first;
}

/* The bank above an address outside all may be empty, and so be removed at any moment. */
static struct bank *added_of(granule at)
{
    word saved = mask_local();
    struct bank *bank = added_above((word)address_of(at), NULL);
    bool has = bank && bank_has(bank, at);
    unmask_local(saved);
    return has ? bank : NULL;
}

/* A choosy pass spills only what no collection could make room for. */
static bool may_spill(const struct bank *bank, const struct request *request)
{
    return !request->choosy || bank_counts(bank) || !added.roomiest ||
           request->granules > bank_capacity(added.roomiest);
}

static granule take_by_use(struct request *request, enum lull_bank_use use, size_t *free)
{
    struct bank *const first = added.rover ? added.rover : lull_pool.banks;
    struct bank *bank = first;
    do {
        size_t has = bank->use == use ? bank_free(bank) : 0;
        *free += has;
        if (has >= request->granules && (use == LULL_BANK_GENERAL || may_spill(bank, request))) {
            size_t kept = bank == added.roomiest ? lull_pool.kept : 0;
            granule start =
                lull_take_from_bank(bank, request, min_of(kept, bank_capacity(bank) / 4));
            if (start && added.rover)
                added.rover = bank;
            if (start && lull_pool.refills_quickly && !use)
                lull_pool.quick = bank;
            if (start || request->why == LULL_OK)
                return start;
            /* Or a scarce bank that was added last would be used before this one is full. */
            if (kept && request->choosy && !added.rover && !minds_blacklist(request) &&
                length_of(bank->wild) >= request->granules + request->alignment)
                return 0;
        }
        bank = bank->next ? bank->next : lull_pool.banks;
    } while (bank != first);
    return 0;
}

static granule take_among_banks(struct request *request)
{
    struct bank *only = request->only;
    if (only) {
        request->why = why_no_block(request, bank_capacity(only), bank_free(only));
        return lull_take_from_bank(only, request, 0);
    }
    size_t free = 0;
    request->why = LULL_NO_MEMORY;
    for (enum lull_bank_use use = LULL_BANK_GENERAL; use <= LULL_BANK_SPILL; use++) {
        granule start = take_by_use(request, use, &free);
        if (start || request->why == LULL_OK)
            return start;
    }
    request->why = why_no_block(request, added.longest, free);
    return 0;
}

static void use_more_banks(void)
{
    static const struct more_banks more = {added_above, added_of, take_among_banks};
    if (!lull_pool.more) {
        added.highest = NULL;
        compiler_fence();
        lull_pool.more = &more;
    }
}

static void set_jumps(void)
{
    struct added_bank *each = added.highest;
    while (each && each->below)
        each = each->below;
    for (; each; each = each->above) {
        struct added_bank *below = each->below;
        struct added_bank *jump = below ? below->jump : NULL;
        struct added_bank *further = jump ? jump->jump : NULL;
        each->rank = below ? below->rank + 1 : 0;
        each->jump =
            further && below->rank - jump->rank == jump->rank - further->rank ? further : below;
    }
}

struct bank *lull_bank_before(word base, enum lull_bank_use use)
{
    struct bank *bank = lull_bank_around((const void *)(base - 1));
    return bank && bank_limit(bank) == base && bank->use == use && !bank->named ? bank : NULL;
}

void lull_pool_survey(void)
{
    ASSERT_LOCKED();
    use_more_banks();
    set_jumps();
    size_t count = 0;
    size_t joined = 0;
    word lowest = lull_pool.bounds.lowest;
    word highest = lowest + lull_pool.bounds.span;
    added.roomiest = NULL;
    added.longest = 0;
    for (struct bank *bank = lull_bank_above(0); bank; bank = lull_bank_above(bank_limit(bank))) {
        bool joins = !bank->named && lull_bank_before(bank->base, bank->use);
        joined = joins ? joined + granule_of(bank->size) : bank_capacity(bank);
        if (bank->use != LULL_BANK_CLOSED)
            added.longest = max_of(added.longest, joined);
        if (bank->use == LULL_BANK_GENERAL &&
            (!added.roomiest || bank_capacity(bank) >= bank_capacity(added.roomiest)))
            added.roomiest = bank;
        highest = max_of(highest, (word)address_of(bank->end) + 1);
        lowest = min_of(lowest, (word)address_of(bank->floor - 1));
        count++;
    }
    word saved = exclude_other_cpus(); /* a mutator that shades its own context has no lock */
    lull_pool.bounds.lowest = lowest;
    lull_pool.bounds.span = highest - lowest;
    admit_other_cpus(saved);
    added.rover = count > FEW_BANKS ? lull_pool.banks : NULL;
}

void lull_bank_count(struct bank *bank, bool counts)
{
    *bank->tally -= bank_free(bank);
    bank->tally = counts ? &lull_pool.free : &lull_pool.aside;
    *bank->tally += bank_free(bank);
}

/* The link that points to it. */
static struct bank *SHARED *link_in_order(const struct bank *bank)
{
    struct bank *SHARED *link = &lull_pool.banks;
    while (*link != bank)
        link = &(*link)->next;
    return link;
}

lull_status lull_pool_add(word base, size_t size, size_t taken, enum lull_bank_use use)
{
    ASSERT_LOCKED();
    struct added_bank *new = (struct added_bank *)(base + taken);
    struct bank *bank = &new->bank;
    lull_status status = lull_bank_make(bank, base, size);
    if (status != LULL_OK)
        return status;
    use_more_banks();
    bank->use = (uint8_t)use;
    lull_bank_count(bank, use == LULL_BANK_GENERAL);
    if (lull_pool.allocates_black) /* until the sweep begins, white means dead in every bank */
        bank->swept = 0;

    struct added_bank *SHARED *link = &added.highest;
    for (new->above = NULL; *link && (*link)->bank.base > base; link = &(*link)->below)
        new->above = *link;
    new->jump = new->below = *link;
    if (*link)
        (*link)->above = new;
    compiler_fence(); /* a handler that finds the bank finds it whole */
    *link = new;
    *link_in_order(NULL) = bank;
    lull_pool_survey();
    return LULL_OK;
}

void lull_pool_remove(struct bank *bank)
{
    ASSERT_LOCKED();
    struct added_bank *old = (struct added_bank *)((word)bank - offsetof(struct added_bank, bank));
    DEBUG_HOOK(lull_debug_forget_bank(bank));
    *(old->above ? &old->above->below : &added.highest) = old->below;
    if (old->below)
        old->below->above = old->above;
    *link_in_order(bank) = bank->next;
    *bank->tally -= bank_capacity(bank);
    lull_pool.capacity -= bank_capacity(bank);
    lull_pool_survey();
}
