/* Counts the instructions in the collector's pauses, under `-icount shift=0` on x86-64. There the
 * kernel's clock is the time-stamp counter, which advances by one for each instruction. */
#ifndef BENCH_REGIONS_METER_H
#define BENCH_REGIONS_METER_H

#include <lull/regions.h>
#include <lull/stats.h>

#define PAUSE_TARGET 100000

struct cell {
    struct cell *next;
    struct cell *other;
    uint32_t serial;
    uint32_t check; /* the complement of the serial */
    char rest[32];
};

#define CELL_BYTES 64

extern const struct lull_type fixed_cell_type, movable_cell_type;

struct tally {
    uint64_t instructions;
    uint64_t longest;
    size_t count;
    size_t over; /* the target */
};

extern struct meter {
    struct tally pauses;
    struct tally collections; /* those of the pauses that were young or mixed ones */
} meter;

/* Fails the run unless the clock counts instructions. */
void meter_start(void);

void figure(const char *name, uint64_t value);
struct cell *cell_create(const struct lull_type *type);
size_t count_intact(const struct cell *list);
uint32_t random_below(size_t bound);
const struct lull_stats *stats_now(void);

#endif
