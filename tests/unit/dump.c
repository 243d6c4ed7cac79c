/* The writer's promises. What a dump says is tested in tests/tools, with its reader. */
#include "unit.h"
#include <lull/dump.h>

static void *list;

static struct {
    size_t lines;
    size_t column;
    size_t widest;
    bool ended;
    bool unheld;
} seen;

static void look(void *arg, const char *text)
{
    (void)arg;
    seen.unheld |= !sim.held[LULL_HOLD_THREADS];
    for (; *text; text++) {
        seen.lines += *text == '\n';
        seen.ended |= *text == '.';
        seen.column = *text == '\n' ? 0 : seen.column + 1;
        seen.widest = seen.column > seen.widest ? seen.column : seen.widest;
    }
}

static const struct lull_sink sink = {look, NULL};

TEST(a_dump_changes_no_byte_of_the_heap_in_any_phase)
{
    static char before[UNIT_RAM];
    static const enum lull_phase phases[] = {LULL_RESTING, LULL_MARKING, LULL_SWEEPING};
    CHECK_OK(lull_add_root_slots(&list, 1));
    make_list(&list, 2000);
    for (size_t i = 0; i < LULL_COUNT(phases); i++) {
        step_until(phases[i]);
        memset(&seen, 0, sizeof seen);
        memcpy(before, sim.ram, UNIT_RAM);
        CHECK_OK(lull_dump(&sink, LULL_DUMP_CONTENTS));
        CHECK(!memcmp(before, sim.ram, UNIT_RAM));
        CHECK(seen.ended && !seen.unheld && !seen.column);
        CHECK_LE(seen.widest, 78);
    }
}

TEST(a_full_heap_can_be_dumped)
{
    CHECK_OK(lull_add_root_slots(&list, 1));
    for (void **next; (next = lull_alloc(sizeof *next));) {
        LULL_STORE(*next, list);
        LULL_STORE(list, (void *)next);
    }
    CHECK_OK(lull_dump(&sink, LULL_DUMP_GRAPH));
    CHECK(seen.ended);
}

TEST(a_handler_dumps_only_a_stopped_system_and_takes_no_lock)
{
    keep(lull_new(&node_type));
    size_t holds = sim.holds[LULL_HOLD_THREADS];
    AS_HANDLER(CHECK_EQ(lull_dump(&sink, LULL_DUMP_GRAPH), LULL_WRONG_CONTEXT));
    CHECK_EQ(seen.lines, 0);
    AS_HANDLER(CHECK_OK(lull_dump_stopped(&sink, LULL_DUMP_GRAPH)));
    CHECK(seen.ended);
    CHECK_EQ(sim.holds[LULL_HOLD_THREADS], holds);
}

TEST(a_dump_ends_although_an_overrun_spoilt_type_words)
{
    char *node = keep(lull_new(&node_type));
    memset(node, 0xA5, lull_size(node) + sizeof(void *));
    CHECK_OK(lull_dump_stopped(&sink, LULL_DUMP_CONTENTS));
    CHECK(seen.ended);
}

TEST(a_dump_goes_to_the_log_by_default_and_refuses_bad_arguments)
{
    CHECK_OK(lull_dump(NULL, LULL_DUMP_GRAPH));
    CHECK(sim_logged("@lull dump 1\n@lull 1 "));
    CHECK_EQ(lull_dump(&(struct lull_sink){NULL, NULL}, LULL_DUMP_GRAPH), LULL_BAD_ARGUMENT);
    CHECK_EQ(lull_dump_stopped(&sink, (enum lull_dump_detail)2), LULL_BAD_ARGUMENT);
    sim_reset();
    CHECK_EQ(lull_dump(&sink, LULL_DUMP_GRAPH), LULL_NOT_STARTED);
    CHECK_EQ(lull_dump_stopped(&sink, LULL_DUMP_GRAPH), LULL_NOT_STARTED);
    CHECK_EQ(seen.lines, 0);
}
