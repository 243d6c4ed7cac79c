/* Checks of what every port has: the mask, the stack, static data and the register spill. */
#include "../plan/plan.h"
#include "../sync/sync.h"
#include "../trace/stack.h"
#include "check.h"
#include <lull/cpu.h>
#include <lull/internal/start.h>

/* Long enough for a slow tick on a fast CPU. */
#define MOST_SPINS_FOR_A_TICK 0x7FFFFFFFU
#define SPINS_FOR_A_PENDING_TICK 16
#define LEAST_SPINS_FOR_A_WAIT 0x4000
#define MOST_WAITS 8
#define TICKS_TO_HOLD_BACK 3

/* How many spins the next tick took; 0 if none came. */
NOINLINE static uint32_t spins_until_tick(const volatile uint32_t *ticks, uint32_t most)
{
    uint32_t before = *ticks;
    for (uint32_t spins = 1; spins < most; spins++) {
        if (*ticks != before)
            return spins;
    }
    return 0;
}

/* Spins that span several ticks; 0 if the count stands still. */
static uint32_t spins_for_some_ticks(const volatile uint32_t *ticks)
{
    uint32_t total = 0;
    for (unsigned i = 0; i < 6; i++) {
        uint32_t spins = spins_until_tick(ticks, MOST_SPINS_FOR_A_TICK);
        if (!spins)
            return 0;
        total += (uint32_t)min_of(spins, MOST_SPINS_FOR_A_TICK / 8);
    }
    return total + LEAST_SPINS_FOR_A_WAIT;
}

/* An emulator's ticks come in bursts with long gaps, so a quiet wait counts only if a tick turns
 * out to have been pending. Otherwise the next wait is twice as long. */
static bool tick_gets_through(const volatile uint32_t *ticks, uint32_t spins, bool after_inner_pair)
{
    unsigned held_back = 0;
    for (unsigned wait = 0; wait < MOST_WAITS && held_back < TICKS_TO_HOLD_BACK; wait++) {
        word outer = lull_port_mask();
        if (after_inner_pair)
            lull_port_unmask(lull_port_mask());
        uint32_t before = *ticks;
        bool got_through = spins_until_tick(ticks, spins) || *ticks != before;
        lull_port_unmask(outer);
        if (got_through)
            return true;
        if (spins_until_tick(ticks, SPINS_FOR_A_PENDING_TICK) || *ticks != before)
            held_back++;
        else
            spins = 2 * (uint32_t)min_of(spins, MOST_SPINS_FOR_A_TICK / 2);
    }
    return false;
}

static const char *mask_works(struct trial *trial)
{
    if (!trial->ticks)
        return skip(trial, "no ticks hook");
    uint32_t spins = spins_for_some_ticks(trial->ticks);
    if (!spins)
        return "the ticks do not count: start the timer and enable interrupts, "
               "and see that lull_port_unmask turns them back on";

    if (tick_gets_through(trial->ticks, spins, false))
        return "lull_port_mask does not mask: it must stop every interrupt that uses the heap "
               "or switches threads";
    if (tick_gets_through(trial->ticks, spins, true))
        return "lull_port_mask does not nest: return the state before, "
               "and have lull_port_unmask restore that instead of enabling interrupts";
    return spins_until_tick(trial->ticks, MOST_SPINS_FOR_A_TICK)
               ? NULL
               : "lull_port_unmask leaves interrupts masked: it must restore the saved state";
}

static const char *stack_is_known(struct trial *trial)
{
    const struct lull_thread *self = lull_thread_current();
    if (!self)
        return "this is no heap thread: call lull_thread_attach and lull_thread_switch for it";
    bool listed = !self->stack_high; /* its bounds are known only during a root scan */
    if (!listed && !on_stack_of(self, trial->frame))
        return "the stack bounds leave out the caller's frames: "
               "stack_low and stack_high must span the whole stack";

    lull_take_error();
    void *volatile kept = lull_alloc_data(1);
    lull_collect();
    if (lull_take_error() == LULL_BAD_STACK)
        return "a stack pointer lies outside its stack bounds: "
               "check stack_low, stack_high and saved_sp of every thread, and for an overflow";
    return lull_base(kept) ? NULL : "an object on the stack was lost: check the stack bounds";
}

/* Some ABIs keep small variables in sections of their own. */
static volatile word in_data[4] = {1};
static volatile word in_small_data = 1;
static volatile word in_bss[4];
static volatile word in_small_bss;

static bool is_in_a_root(const volatile word *slot)
{
    lull_lock();
    bool is_root = lull_plan_is_in_a_root((const void *)slot);
    lull_unlock();
    return is_root;
}

static bool is_known(uintptr_t address)
{
    lull_lock();
    bool known = lull_plan_is_in_a_root((const void *)address) || lull_is_in_a_bank(address) ||
                 on_stack_of(lull_thread_current(), (const void *)address);
    lull_unlock();
    return known;
}

NOINLINE static word put_object_in(volatile word *slot)
{
    *slot = (word)lull_alloc_data(1);
    return ~*slot;
}

static const char *statics_are_roots(struct trial *trial)
{
    static const struct {
        const char *name;
        volatile word *slot;
    } sections[] = {
        {".data", in_data},
        {".bss", in_bss},
        {"small .data", &in_small_data},
        {"small .bss", &in_small_bss},
    };

    for (size_t i = 0; i < LULL_COUNT(sections); i++) {
        trial->culprit = sections[i].name;
        if (!is_in_a_root(sections[i].slot))
            return "this data section is not registered: add it with lull_add_root_range";
        word hidden = put_object_in(sections[i].slot);
        lull_scrub_stack();
        lull_collect();
        bool alive = lull_hidden_is_alive(hidden);
        *sections[i].slot = 0;
        if (!alive)
            return "this data section is not scanned: see that no stack or bank claims to cover it";
    }
    trial->culprit = lull_port_missed_section(is_known);
    return trial->culprit ? "this data section is no root: put it beside .data or .bss, or add it "
                            "with lull_add_root_range and define lull_port_section_is_handled"
                          : NULL;
}

/* The collector's own frames may save a register too, and so hide that the spill leaves it out.
 * This calls the spill with next to no frame in between, and looks for the pointer itself. */
static struct {
    word hidden;
    word frame;
    bool found;
} spill_search;

READS_ANYTHING static void search_spill(void *arg, const void *sp)
{
    (void)arg;
    for (const any_word *at = sp; (word)at < spill_search.frame; at++)
        spill_search.found |= ~*at == spill_search.hidden;
}

NOINLINE static void spill_and_search(void)
{
    lull_cpu_spill(search_spill, NULL);
}

NOINLINE static bool spill_has(unsigned index, word hidden)
{
    spill_search.hidden = hidden;
    spill_search.found = false;
    spill_search.frame = (word)__builtin_frame_address(0);
    lull_cpu_call_holding(index, hidden, spill_and_search);
    return spill_search.found;
}

static void collect_under_lock(void)
{
    lull_plan_collect(true);
}

static const char *callee_saved_registers_are_roots(struct trial *trial)
{
    for (unsigned index = 0; index < lull_cpu_callee_saved_count; index++) {
        trial->culprit = lull_cpu_register_names[index];
        word hidden = put_object_in(in_bss);
        lull_lock(); /* no other thread may collect while the object has no pointer */
        in_bss[0] = 0;
        lull_scrub_stack();
        bool pushed = spill_has(index, hidden);
        lull_scrub_stack();
        lull_cpu_call_holding(index, hidden, collect_under_lock);
        bool alive = lull_hidden_is_alive(hidden);
        lull_unlock();
        if (!pushed || !alive)
            return "this register is lost when its thread collects: lull_cpu_spill must push it";
    }
    return NULL;
}

const struct check lull_port_checks[] = {
    {"the interrupt mask masks and nests", mask_works},
    {"the stack lies within its bounds", stack_is_known},
    {"static data keeps objects alive", statics_are_roots},
    {"each callee-saved register keeps an object alive", callee_saved_registers_are_roots},
    {NULL, NULL},
};
