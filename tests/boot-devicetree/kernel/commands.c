/* Commands for tests/boot-devicetree/machines.py, which chooses the machine that each runs on. */
#include "command.h"
#include "console.h"
#include "report.h"
#include "timer.h"
#include <hal/board.h>
#include <lull/bank.h>
#include <lull/port.h>
#include <lull/stats.h>

/* The byte may belong to the heap, so it is put back before anything else can run. */
static bool is_ram(volatile uint8_t *byte)
{
    uintptr_t saved = lull_port_mask();
    uint8_t before = *byte;
    *byte = (uint8_t)~before;
    bool changed = (*byte ^ before) == UINT8_MAX;
    *byte = before;
    lull_port_unmask(saved);
    return changed;
}

static void list_banks(struct text arguments)
{
    (void)arguments;
    struct board_bank bank;
    for (size_t i = 0; board_memory(i, &bank); i++) {
        uint8_t *start = bank.base;
        print("# bank %zx %zx\n", (size_t)start, bank.size);
        CHECK(is_ram(start) && is_ram(start + bank.size - 1));
    }
}
COMMAND("banks", NULL, list_banks);

/* With the kernel's own bank closed, so that the first object is the last in the address space. */
static void use_the_top_of_memory(struct text arguments)
{
    (void)arguments;
    const size_t size = 64 * 1024;
    char *top = (char *)-size;
    void *own = lull_alloc(1);
    if (!CHECK(lull_add_memory(top, size) == LULL_OK))
        return;
    CHECK_OK(lull_set_bank_use(own, LULL_BANK_CLOSED));
    char *volatile past_last = (char *)lull_alloc_data(7) + 7;
    CHECK_LE(-(uintptr_t)past_last, 4 * sizeof(void *));
    for (size_t i = 0; i < 500; i++)
        CHECK(lull_alloc(1000));
    CHECK(lull_base(past_last) == past_last - 7 && !lull_base((void *)UINTPTR_MAX));
    CHECK_OK(lull_verify(NULL));
    CHECK_OK(lull_set_bank_use(own, LULL_BANK_GENERAL));
}
COMMAND("top-of-memory", NULL, use_the_top_of_memory);

static void write_to_nothing(struct text arguments)
{
    size_t address = 0;
    if (CHECK(text_to_size(arguments, &address)))
        *(volatile uint32_t *)address = 0x5ca1ab1e;
}
COMMAND("write", NULL, write_to_nothing);

static void trap(struct text arguments)
{
    (void)arguments;
    __builtin_trap();
}
COMMAND("trap", NULL, trap);

/* The rest need -icount shift=0, where an instruction takes a nanosecond. */

__attribute__((noinline)) static uint64_t time_loop(uint32_t turns)
{
    uintptr_t saved = lull_port_mask();
    uint64_t start = board_clock();
    for (volatile uint32_t left = turns; left > 0; left--) {
    }
    uint64_t end = board_clock();
    lull_port_unmask(saved);
    return end - start;
}

static void clock_counts_instructions(struct text arguments)
{
    (void)arguments;
    uint64_t one_turn = time_loop(2) - time_loop(1);
    CHECK(one_turn >= 3 && one_turn <= 12);
    CHECK(time_loop(1001) - time_loop(1) == 1000 * one_turn);
    CHECK(board_clock_khz() > 999000 && board_clock_khz() < 1001000);
}
COMMAND("clock-counts-instructions", NULL, clock_counts_instructions);

static uint64_t time_of_tick(uint32_t number)
{
    while (timer_ticks != number) {
    }
    return board_clock();
}

/* Neither timer divides this rate, and rounding the period would be 20,000 ns out or more. */
static void timer_keeps_an_odd_rate(struct text arguments)
{
    (void)arguments;
    enum {
        HZ = 70001,
        TICKS = 2100,
        SLACK_NS = 1000
    };
    lull_port_mask();
    board_timer_start(HZ); /* unmasks */

    uint32_t first = timer_ticks + 2;
    uint64_t start = time_of_tick(first);
    uint64_t taken = time_of_tick(first + TICKS) - start;
    uint64_t expected = TICKS * UINT64_C(1000000000) / HZ;
#ifdef __arm__
    taken = taken * 1000000 / board_clock_khz(); /* its clock is the timer's count */
#endif
    CHECK(taken > expected - SLACK_NS && taken < expected + SLACK_NS);
}
COMMAND("timer-keeps-an-odd-rate", NULL, timer_keeps_an_odd_rate);
