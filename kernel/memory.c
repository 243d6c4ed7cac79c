#include "memory.h"

#include "console.h"

#include <hal/kernel.h>
#include <lull/stats.h>
#include <lull/thread.h>

static bool aligned_bank(size_t index, struct board_bank *bank)
{
    if (!board_memory(index, bank))
        return false;
    const size_t gap = -(uintptr_t)bank->base % sizeof(void *);
    bank->base = (char *)bank->base + gap;
    bank->size = bank->size > gap ? bank->size - gap : 0;
    return true;
}

/* Steps from `bank` to the next smaller one, ordering equals by address. Lull chooses its page size
 * from the first. */
static bool next_smaller(struct board_bank *bank)
{
    struct board_bank best = {NULL, 0};
    struct board_bank other;
    for (size_t i = 0; aligned_bank(i, &other); i++) {
        const bool follows =
            other.size < bank->size ||
            (other.size == bank->size && (uintptr_t)other.base > (uintptr_t)bank->base);
        const bool better =
            other.size > best.size ||
            (other.size == best.size && (uintptr_t)other.base < (uintptr_t)best.base);
        if (follows && better)
            best = other;
    }
    *bank = best;
    return best.size != 0;
}

struct board_bank memory_largest_bank(void)
{
    struct board_bank bank = {NULL, SIZE_MAX};
    if (!next_smaller(&bank))
        kernel_panic("the memory map has no free RAM");
    return bank;
}

static size_t heap_size(void)
{
    struct lull_stats stats;
    return lull_page_size() && lull_get_stats(&stats) == LULL_OK ? stats.total : 0;
}

/* With the plugin every store has the barrier, so the kernel can be strict from the start. */
static const struct lull_config *first_config(void)
{
#ifdef LULL_PLUGIN
    static const struct lull_config strict = {.strict = true,
                                              .promises = LULL_ALL_CODE_HAS_THE_BARRIER};
    return &strict;
#else
    return NULL;
#endif
}

static void give(struct board_bank bank, size_t limit)
{
    const size_t size = bank.size < limit ? bank.size : limit;
    if (!lull_page_size()) {
        must_succeed(lull_init(bank.base, size, first_config()), "starting the heap");
        return;
    }
    const lull_status status = lull_add_memory(bank.base, size);
    if (status != LULL_BANK_TOO_SMALL)
        must_succeed(status, "adding a bank");
}

/* This kernel's handlers and typed objects use the barrier. */
static void make_promises(void)
{
    struct lull_config config;
    must_succeed(lull_get_config(&config), "reading the settings");
    config.promises |= LULL_HANDLERS_HIDE_NO_POINTERS | LULL_FIELDS_USE_THE_BARRIER;
    must_succeed(lull_set_config(&config), "making promises");
}

void memory_start(size_t limit)
{
    struct board_bank bank = memory_largest_bank();
    unsigned long long ram = heap_size();
    do {
        const size_t given = heap_size();
        if (given < limit || !given)
            give(bank, limit - given);
        ram += bank.size;
    } while (next_smaller(&bank));
    make_promises();
    print("# %s has %llu KiB of free RAM, and the heap takes %zu KiB\n", board_name, ram / 1024,
          heap_size() / 1024);
}

void memory_collect_exactly(void)
{
    must_succeed(lull_stackless_begin(), "beginning a stackless point");
    lull_collect();
    must_succeed(lull_stackless_end(), "ending a stackless point");
}

void *must_exist(void *object, const char *what)
{
    if (!object)
        kernel_panic("allocating %s: %s", what, lull_status_name(lull_take_error()));
    return object;
}

void must_succeed(lull_status status, const char *what)
{
    if (status != LULL_OK)
        kernel_panic("%s: %s", what, lull_status_name(status));
}
