/* How long marking takes for the same number of objects in three shapes. */
#include "../command.h"
#include "../console.h"
#include "../memory.h"
#include "../report.h"

#include <lull/reserve.h>
#include <lull/roots.h>
#include <lull/stats.h>

#define RUNS 3

struct vertex {
    struct vertex *left;
    struct vertex *right;
};

static const struct lull_field vertex_fields[] = {LULL_REF(struct vertex, left),
                                                  LULL_REF(struct vertex, right)};
static const struct lull_type vertex_type = {LULL_LAYOUT(struct vertex, vertex_fields)};

static struct vertex *first_vertex; /* a root slot while the demo runs */

static void link_list(struct vertex **all, size_t count)
{
    for (size_t i = 1; i < count; i++)
        LULL_STORE(all[i - 1]->left, all[i]);
}

static void link_tree(struct vertex **all, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct vertex *parent = all[(i - 1) / 2];
        LULL_STORE(*(i % 2 ? &parent->left : &parent->right), all[i]);
    }
}

static size_t random_below(uint32_t *state, size_t limit)
{
    *state = *state * 1664525U + 1013904223U;
    return (size_t)((uint64_t)*state * limit >> 32);
}

/* A list in a shuffled order reaches every vertex, and each has one more link, to anywhere. */
static void link_graph(struct vertex **all, size_t count)
{
    uint32_t state = 1;
    for (size_t i = 1; i < count; i++) {
        const size_t other = random_below(&state, i + 1);
        struct vertex *moved = all[other];
        LULL_STORE(all[other], all[i]);
        LULL_STORE(all[i], moved);
    }
    link_list(all, count);
    for (size_t i = 0; i < count; i++)
        LULL_STORE(all[i]->right, all[random_below(&state, count)]);
}

static bool build(void (*link)(struct vertex **all, size_t count), size_t count)
{
    struct vertex **all = lull_new_array(&lull_ref_type, count);
    size_t made = 0;
    for (struct vertex *vertex; all && made < count && (vertex = lull_new(&vertex_type)); made++)
        LULL_STORE(all[made], vertex);
    if (made == count) {
        link(all, count);
        LULL_STORE(first_vertex, all[0]);
    } else {
        fail("%zu objects do not fit: %s", count, lull_status_name(lull_take_error()));
    }
    lull_free(all);
    return made == count;
}

static struct lull_stats stats_now(void)
{
    struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    return stats;
}

/* Interrupts only ever add time, so the quickest run is the truest. */
static void time_marking(const char *shape, size_t count)
{
    uint64_t least = UINT64_MAX;
    uint64_t work = 0;
    lull_collect();
    for (unsigned run = 0; run < RUNS; run++) {
        const struct lull_counters before = stats_now().counters;
        lull_collect();
        const struct lull_counters after = stats_now().counters;
        if (after.mark_time - before.mark_time < least)
            least = after.mark_time - before.mark_time;
        work = after.mark_work - before.mark_work;
    }
    print("%10zu %10llu %10llu  %s\n", count, (unsigned long long)least * 1000 / board_clock_khz(),
          (unsigned long long)work, shape);
}

static void compare_shapes(size_t count)
{
    static const struct {
        const char *name;
        void (*link)(struct vertex **all, size_t count);
    } shapes[] = {{"list", link_list}, {"tree", link_tree}, {"graph", link_graph}};

    print("   objects    mark us       work  shape\n");
    time_marking("(the kernel alone)", 0);
    for (size_t i = 0; i < LULL_COUNT(shapes) && build(shapes[i].link, count); i++) {
        time_marking(shapes[i].name, count);
        LULL_STORE(first_vertex, NULL);
        lull_collect();
    }
}

static void demo_shapes(struct text arguments)
{
    size_t count;
    if (!text_to_size(arguments, &count) || !count) {
        fail("demo shapes takes a number of objects, such as 1000");
        return;
    }
    lull_collect();
    const size_t most = stats_now().free / (lull_footprint(sizeof(struct vertex)) + sizeof(void *));
    if (count > most) {
        fail("this heap has room for %zu objects at most", most);
        return;
    }
    must_succeed(lull_add_root_slots(&first_vertex, 1), "adding a root");
    compare_shapes(count);
    must_succeed(lull_remove_roots(&first_vertex), "removing a root");
}
COMMAND("demo shapes", "N: time the marking of a list, a tree and a graph", demo_shapes);
