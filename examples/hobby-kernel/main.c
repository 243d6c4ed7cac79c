/* Lull's self-test, and then three tasks that build lists and forget them. */
#include "kernel.h"
#include <lull/selftest.h>

enum {
    WORKERS = 3,
    LISTS = 200,
    LENGTH = 200
};

struct cell {
    struct cell *next;
    unsigned number;
};

enum outcome {
    WORKING,
    INTACT,
    DAMAGED
};

/* While the task sleeps, only its stack or registers point to the list. */
static bool list_survives_sleep(unsigned first)
{
    struct cell *list = NULL;
    for (unsigned i = LENGTH; i--;) {
        struct cell *cell = lull_alloc(sizeof *cell);
        if (!cell)
            return false;
        cell->next = list;
        cell->number = first + i;
        list = cell;
    }
    sleep(2);
    unsigned length = 0;
    while (list && lull_base(list) && list->number == first + length) {
        list = list->next;
        length++;
    }
    return length == LENGTH;
}

static void work(void *arg)
{
    volatile enum outcome *outcome = arg;
    unsigned lists = 0;
    while (lists < LISTS && list_survives_sleep(lists * LENGTH))
        lists++;
    *outcome = lists == LISTS ? INTACT : DAMAGED;
}

bool run_programs(void)
{
    static const struct lull_selftest_hooks hooks = {.ticks = &ticks, .spawn = spawn};
    static enum outcome outcomes[WORKERS];
    bool good = lull_selftest(NULL, 0, &hooks) == LULL_OK;

    for (unsigned i = 0; i < WORKERS; i++)
        good = good && spawn(work, &outcomes[i]);
    for (unsigned i = 0; good && i < WORKERS; i++) {
        while (outcomes[i] == WORKING)
            sleep(10);
        good = outcomes[i] == INTACT;
    }
    print(good ? "all lists intact\n" : "failed\n");
    return good;
}
