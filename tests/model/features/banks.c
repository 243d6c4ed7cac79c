/* Banks of odd sizes, in any order of address, apart or side by side; and the settings. */
#include "../model.h"
#include <sanitizer/asan_interface.h>

enum {
    PLOTS = 4,
    PLOT_BYTES = ARENA_BYTES / PLOTS,
    LEAST_FIRST_BANK = SMALL_PLAN ? 512 : 16 << 10,
    LEAST_BANK = 4 << 10
};

char *arena;

static struct bank banks[2 * PLOTS];
static size_t bank_count;

/* Each plot has room for one bank that ends at its middle, and one that starts there. */
static bool side_taken[2 * PLOTS];

static struct bank prepare_bank(size_t least)
{
    size_t side = choose(LULL_COUNT(side_taken));
    while (side_taken[side])
        side = (side + 1) % LULL_COUNT(side_taken);
    side_taken[side] = true;

    size_t most = one_in(16) ? PLOT_BYTES / 4 : 64 << 10;
    size_t size = SMALL_PLAN && one_in(4) ? least : (least + choose_scaled(most)) / WORD * WORD;
    char *middle = arena + side / 2 * PLOT_BYTES + PLOT_BYTES / 2 + side / 2 * 37 * WORD;
    struct bank bank = {side % 2 ? middle : middle - size, size};

    static const int junk[] = {0, 0xFF, SIM_JUNK};
    ASAN_UNPOISON_MEMORY_REGION(bank.base, bank.size);
    memset(bank.base, junk[choose(LULL_COUNT(junk))], bank.size);
    return bank;
}

void start_on_first_bank(void)
{
    if (!arena) {
        arena = sim_ram(ARENA_BYTES);
        ASAN_POISON_MEMORY_REGION(arena, ARENA_BYTES);
    }
    while (bank_count--)
        ASAN_POISON_MEMORY_REGION(banks[bank_count].base, banks[bank_count].size);
    memset(side_taken, 0, sizeof side_taken);
    banks[0] = prepare_bank(LEAST_FIRST_BANK);
    bank_count = 1;
    CHECK_OK(lull_init(banks[0].base, banks[0].size, &model.config));
}

bool add_a_bank(void)
{
    if (bank_count == LULL_COUNT(banks))
        return false;
    struct bank *bank = &banks[bank_count++];
    *bank = prepare_bank(LEAST_BANK);
    INTERRUPTIBLY(CHECK_OK(lull_add_memory(bank->base, bank->size)));
    return true;
}

const struct bank *pick_bank(void)
{
    return &banks[choose(bank_count)];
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
           (one == other || one->base + one->size == other->base ||
            other->base + other->size == one->base);
}

/* A new bank is the last to be used, unless a heap is tied to it. Clearing is brief, and so gets
 * more than its share. */
INCREMENTAL_OPERATION(add_memory, IN_THREAD, 8)
{
    if ((lull_current_phase() == LULL_CLEARING || one_in(64)) && add_a_bank() && one_in(2))
        add_a_heap(&banks[bank_count - 1]);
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
    for (size_t i = 0; i < bank_count; i++)
        total += banks[i].size;
    CHECK_LE(total - stats_now().total, WORD); /* the first may be trimmed for alignment */
}

FEATURE(.configure = configure, .audit = audit_banks)
