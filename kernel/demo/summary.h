/* What the collector did during the demo. */
#ifndef KERNEL_DEMO_SUMMARY_H
#define KERNEL_DEMO_SUMMARY_H

#include <stddef.h>
#include <stdint.h>

/* The part of Lull's statistics that the demo needs, since a small board's stacks are short. */
struct totals {
    uint64_t allocated;
    uint64_t work;
    uint64_t idle_work;
    uint64_t longest_pause;
    size_t heap;
    size_t free;
    size_t cycles;
    size_t paid_slices;
    size_t forced_rounds;
};

void read_totals(struct totals *totals);

/* Prints what has happened since `before`, and fails unless most of the work was done in idle. */
void summarize(const struct totals *before);

#endif
