#include "meter.h"

#include <console.h>
#include <hal/kernel.h>
#include <lull/observer.h>
#include <lull/port.h>
#include <memory.h>

static const struct lull_field cell_fields[] = {LULL_REF(struct cell, next),
                                                LULL_REF(struct cell, other)};
const struct lull_type fixed_cell_type = {LULL_LAYOUT(struct cell, cell_fields)};
const struct lull_type movable_cell_type = {LULL_LAYOUT(struct cell, cell_fields), LULL_MOVABLE};

struct meter meter;

static void add(struct tally *tally, uint64_t length)
{
    tally->instructions += length;
    tally->longest = length > tally->longest ? length : tally->longest;
    tally->count++;
    tally->over += length > PAUSE_TARGET;
}

static void notify(struct lull_observer *observer, const struct lull_event *event)
{
    static uint64_t began;
    static bool collected;
    (void)observer;
    if (event->kind == LULL_PAUSE_BEGINS) {
        began = event->time;
        collected = false;
    } else if (event->kind == LULL_PAUSE_ENDS) {
        add(&meter.pauses, event->time - began);
        if (collected)
            add(&meter.collections, event->time - began);
    } else if (event->kind >= LULL_YOUNG_COLLECTED) {
        collected = true;
    }
}

void meter_start(void)
{
    static struct lull_observer observer = {notify, NULL};
    const uintptr_t saved = lull_port_mask();
    const uint64_t before = lull_port_clock();
    __asm__ volatile(".rept 1000; nop; .endr" : : : "memory");
    const uint64_t counted = lull_port_clock() - before;
    lull_port_unmask(saved);
    if (counted < 1000 || counted > 1050)
        kernel_panic("1000 instructions count as %lu: run with -icount", (unsigned long)counted);
    meter = (struct meter){0};
    must_succeed(lull_add_observer(&observer), "adding an observer");
}

void figure(const char *name, uint64_t value)
{
    print("# figure %s %llu\n", name, (unsigned long long)value);
}

struct cell *cell_create(const struct lull_type *type)
{
    static uint32_t serial;
    struct cell *cell = must_exist(lull_new(type), "a cell");
    cell->serial = serial++;
    cell->check = ~cell->serial;
    return cell;
}

size_t count_intact(const struct cell *list)
{
    size_t count = 0;
    for (; list; list = list->next)
        count += list->check == ~list->serial;
    return count;
}

uint32_t random_below(size_t bound)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((state >> 32) * bound >> 32);
}

const struct lull_stats *stats_now(void)
{
    static struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    return &stats;
}
