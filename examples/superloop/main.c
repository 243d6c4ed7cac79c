/* A timer interrupt takes readings, and the main loop keeps the latest few. Nothing is ever freed:
 * the loop collects while it has no reading to look at. */
#include <lull.h>
#include <lull/reserve.h>
#include <lull/stats.h>
#include <lull/store.h>
#include <stdio.h>

#define SYSTICK_CONTROL (*(volatile uint32_t *)0xE000E010)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xE000E014)

enum {
    READINGS = 4000,
    KEPT = 32
};

struct reading {
    struct reading *older;
    uint32_t serial;
    uint32_t value;
};

static void *ram[16 * 1024 / sizeof(void *)];
static struct reading *volatile inbox;
static struct reading *history[KEPT];

static uint32_t sensor(uint32_t serial)
{
    return serial * 2654435761U;
}

/* A handler never collects, so it skips a reading when its reserve is empty. It stores pointers
 * with the barrier, and so need not be held off while the collector works. */
void arm_systick_isr(void);
void arm_systick_isr(void)
{
    static uint32_t serial;
    struct reading *reading = serial < READINGS ? lull_alloc(sizeof *reading) : NULL;
    if (!reading)
        return;
    reading->serial = serial;
    reading->value = sensor(serial++);
    LULL_STORE(reading->older, inbox);
    LULL_STORE(inbox, reading);
}

static bool inbox_has_work(void *unused)
{
    (void)unused;
    return inbox != NULL;
}

static bool is_damaged(const struct reading *reading)
{
    return reading && (lull_base(reading) != reading || reading->value != sensor(reading->serial));
}

int main(void)
{
    if (lull_init(ram, sizeof ram, NULL) != LULL_OK || lull_reserve_for_handlers(1024) != LULL_OK) {
        printf("no heap: %s\n", lull_status_name(lull_take_error()));
        return 1;
    }
    SYSTICK_RELOAD = 25000000 / 10000 - 1;
    SYSTICK_CONTROL = 7; /* on, with its interrupt, by the CPU's clock */

    for (unsigned seen = 0; seen < READINGS;) {
        for (struct reading *reading = LULL_EXCHANGE(inbox, NULL), *older; reading;
             reading = older) {
            struct reading **place = &history[seen++ % KEPT];
            if (is_damaged(reading) || is_damaged(*place)) {
                puts("a reading was damaged");
                return 1;
            }
            older = reading->older;
            reading->older = NULL;
            *place = reading;
        }
        if (!lull_idle(inbox_has_work, NULL))
            __asm__ volatile("wfi");
    }

    struct lull_stats stats;
    lull_get_stats(&stats);
    printf("%d readings, none damaged, %zu cycles\n", READINGS, stats.counters.cycles);
    return 0;
}
