/* Pieces of RAM of odd sizes, in any order of address, apart or side by side. Lull may join those
 * that adjoin. Some have a purpose, and some are taken back. */
#include "../model.h"
#include "../peek.h"
#include <sanitizer/asan_interface.h>

enum {
    PLOTS = 4,
    PLOT_BYTES = ARENA_BYTES / PLOTS,
    MOST_BANKS = 12, /* more than Lull tries in order */
    LEAST_FIRST_BANK = SMALL_PLAN ? 512 : 16 << 10,
    LEAST_BANK = 4 << 10
};

char *arena;

static struct bank banks[MOST_BANKS]; /* one that has no size is not there */
static size_t bank_count;             /* of the places ever used */
static bool has_uses;
static size_t plots_in_use;

static void fill_with_junk(char *base, size_t size)
{
    static const int junk[] = {0, 0xFF, SIM_JUNK};
    memset(base, junk[choose(LULL_COUNT(junk))], size);
}

/* It adjoins the lowest or highest piece of its plot, if there is one. NULL if there is no room. */
static char *find_site(size_t size)
{
    size_t number = choose(plots_in_use);
    char *plot = arena + number * PLOT_BYTES;
    char *low = NULL;
    char *high = NULL;
    for (const struct bank *bank = banks; bank < banks + bank_count; bank++) {
        if (bank->size && (size_t)(bank->base - plot) < PLOT_BYTES) {
            low = !low || bank->base < low ? bank->base : low;
            high = !high || bank->base > high - 1 ? bank->base + bank->size : high;
        }
    }
    if (!low)
        low = high = plot + PLOT_BYTES / 2 + number * 37 * WORD;
    char *base = one_in(3) ? low - size : high;
    return base > plot + LEAST_BANK && base + size < plot + PLOT_BYTES - LEAST_BANK ? base : NULL;
}

static size_t pick_bank_size(size_t least)
{
    size_t most = one_in(16) ? PLOT_BYTES / 4 : 64 << 10;
    return SMALL_PLAN && one_in(4) ? least : (least + choose_scaled(most)) / WORD * WORD;
}

static struct bank prepare_bank(size_t size)
{
    struct bank bank = {.base = find_site(size)};
    if (bank.base) {
        bank.size = size;
        ASAN_UNPOISON_MEMORY_REGION(bank.base, size);
        fill_with_junk(bank.base, size);
    }
    return bank;
}

void start_on_first_bank(void)
{
    if (!arena) {
        arena = sim_ram(ARENA_BYTES);
        ASAN_POISON_MEMORY_REGION(arena, ARENA_BYTES);
    }
    for (; bank_count; bank_count--)
        ASAN_POISON_MEMORY_REGION(banks[bank_count - 1].base, banks[bank_count - 1].size);
    has_uses = one_in(3);
    plots_in_use = 1 + choose(PLOTS);
    banks[0] = prepare_bank(pick_bank_size(LEAST_FIRST_BANK));
    bank_count = 1;
    CHECK_OK(lull_init(banks[0].base, banks[0].size, &model.config));
}

static struct bank *add_a_piece(size_t size)
{
    struct bank *bank = banks;
    while (bank < banks + bank_count && bank->size)
        bank++;
    if (bank == banks + MOST_BANKS || !(*bank = prepare_bank(size)).size)
        return NULL;
    bank_count += bank == banks + bank_count;
    bank->use = has_uses && one_in(2) ? LULL_BANK_SPILL + choose(2) : LULL_BANK_GENERAL;
    bank->always_closed = bank->use == LULL_BANK_CLOSED;

    lull_status status;
    INTERRUPTIBLY(status = bank->use ? lull_add_bank(bank->base, size, bank->use)
                                     : lull_add_memory(bank->base, size));
    if (status == LULL_OK)
        return bank;
    CHECK_LT(size, LEAST_BANK);
    CHECK_STATUS(status, LULL_BANK_TOO_SMALL);
    CHECK_ERROR(status);
    ASAN_POISON_MEMORY_REGION(bank->base, size);
    bank->size = 0;
    return NULL;
}

bool add_a_bank(void)
{
    return add_a_piece(pick_bank_size(LEAST_BANK));
}

static struct bank *pick_piece(void)
{
    struct bank *bank = &banks[choose(bank_count)];
    return bank->size ? bank : banks;
}

const struct bank *pick_bank(void)
{
    return pick_piece();
}

const struct bank *bank_around(const void *address)
{
    for (size_t i = 0; i < bank_count; i++) {
        if ((uintptr_t)address - (uintptr_t)banks[i].base < banks[i].size)
            return &banks[i];
    }
    return NULL;
}

bool are_one_bank(const struct bank *one, const struct bank *other)
{
    return one && other &&
           (one == other || (!SMALL_PLAN && lie_in_one_bank(one->base, other->base)));
}

/* A new bank is the last to be used, unless a heap is tied to it. Clearing is brief, and so gets
 * more than its share. */
INCREMENTAL_OPERATION(add_memory, IN_THREAD, 8)
{
    if (lull_current_phase() != LULL_CLEARING && !one_in(32))
        return;
    const struct bank *bank =
        add_a_piece(one_in(8) ? (8 + choose_scaled(400)) * WORD : pick_bank_size(LEAST_BANK));
    if (bank && one_in(bank->use == LULL_BANK_CLOSED ? 2 : 4))
        add_a_heap(bank);
}

/* The first stays open, or the program could do little. */
INCREMENTAL_OPERATION(change_a_use, IN_THREAD, 1)
{
    const struct bank *chosen = pick_bank();
    if (!has_uses)
        return;
    enum lull_bank_use use = choose(are_one_bank(chosen, banks) ? 2 : 3);
    for (struct bank *bank = banks; bank < banks + bank_count; bank++) {
        if (bank->size && are_one_bank(bank, chosen)) {
            bank->use = use;
            bank->always_closed &= use == LULL_BANK_CLOSED;
        }
    }
    INTERRUPTIBLY(CHECK_OK(lull_set_bank_use(chosen->base + choose(chosen->size), use)));
}

static void take_back(struct bank *bank, char *from, const struct bank *rest)
{
    size_t size = (size_t)(bank->base + bank->size - from);
    evict_shadows((char *)((uintptr_t)(from + GRANULE - 1) / GRANULE * GRANULE),
                  size / GRANULE * GRANULE);
    fill_with_junk(from, size);
    ASAN_POISON_MEMORY_REGION(from, size);
    if (!(bank->size -= size))
        tie_heaps_elsewhere(bank, rest);
}

INCREMENTAL_OPERATION(remove_memory, IN_THREAD, 1)
{
    struct bank *chosen = pick_piece();
    size_t kept =
        one_in(2) ? 0 : chosen->size - WORD - choose_scaled(chosen->size / WORD - 1) * WORD;
    if (!kept && chosen == banks)
        return;
    char *from = chosen->base + kept;
    const struct bank *rest =
        are_one_bank(bank_around(from - 1), chosen) ? bank_around(from - 1) : NULL;
    bool goes[MOST_BANKS] = {false};
    for (size_t i = 0; i < bank_count; i++)
        goes[i] = banks[i].size && banks[i].base >= chosen->base && are_one_bank(&banks[i], chosen);

    lull_status status;
    INTERRUPTIBLY(status = lull_remove_memory(from));
    if (status != LULL_OK) {
        CHECK(status == LULL_IN_USE || status == LULL_BANK_TOO_SMALL ||
              (status == LULL_INHIBITED && model.inhibitions));
        CHECK_ERROR(status);
        return;
    }
    for (size_t i = 0; i < bank_count; i++) {
        if (goes[i])
            take_back(&banks[i], &banks[i] == chosen ? from : banks[i].base, rest);
    }
    tally.paths[rest ? BANK_SHORTENED : BANK_REMOVED]++;
}

static void configure(struct lull_config *config)
{
    config->page_size = one_in(2) ? 0 : LEAST_PAGE << choose(4);
    config->mark_stack_entries = one_in(3) ? 0 : 16 + choose_scaled(200);
    config->no_spare_byte = one_in(4);
    model.on_borders = one_in(config->no_spare_byte ? 3 : 16);
}

static void audit_banks(void)
{
    size_t total = 0;
    for (const struct bank *bank = banks; bank < banks + bank_count; bank++) {
        const struct bank *below = bank->size ? bank_around(bank->base - 1) : NULL;
        if (are_one_bank(bank, below)) {
            CHECK_EQ(bank->use, below->use);
            tally.paths[BANKS_JOINED]++;
        }
        total += bank->size;
    }
    CHECK_LE(total - stats_now().total, WORD); /* the first may be trimmed for alignment */
}

FEATURE(.configure = configure, .audit = audit_banks)
