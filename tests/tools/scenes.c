/* Builds the heap that its argument names, with exact roots, and prints statistics and a dump. */
#include "../support/check.h"
#include "../support/sim.h"
#include <lull/dump.h>
#include <lull/heap.h>
#include <lull/report.h>
#include <lull/roots.h>
#include <lull/weak.h>
#include <stdio.h>
#include <string.h>

#define MIB ((size_t)1 << 20)
#define MANY_TYPES 100

struct pair {
    void *next;
    void *items[2];
    LULL_WEAK_PTR(void) watched;
};

static const struct lull_field pair_fields[] = {
    LULL_REF(struct pair, next), LULL_REFS(struct pair, items), LULL_WEAK(struct pair, watched)};
static const struct lull_type pair_type = {LULL_LAYOUT(struct pair, pair_fields)};

static struct pair *root;
static enum lull_dump_detail detail;

static void write_out(void *arg, const char *text)
{
    CHECK(fputs(text, arg) >= 0);
}

/* Each call makes a type of its own. */
static struct pair *named(const char *name)
{
    static struct lull_type types[MANY_TYPES];
    static size_t count;
    types[count] = pair_type;
    types[count].name = name;
    struct pair *pair = lull_new(&types[count++]);
    CHECK(pair);
    printf("made %p as %s\n", (void *)pair, name);
    return pair;
}

static void links(void)
{
    root = named("top");
    struct pair *array = root->items[1] = lull_new_array(&pair_type, 3);
    void **plain = array[2].items[0] = lull_alloc(64);
    plain[3] = (char *)named("guessed") + 5;
    LULL_WEAK_SET(root->watched, named("watched"));
    named("lost")->next = array;
    root->next = named("</script><!--<img src=x onerror=\"document.title=1\">'\\&amp; $data "
                       "\x1b[2J\n\xc3\xbc");
    root->items[0] = memcpy(lull_alloc_data(16), "top secret text", 16);
    printf("made %p as secret\n", root->items[0]);
}

static void contents(void)
{
    links();
    detail = LULL_DUMP_CONTENTS;
}

static void places(void)
{
    root = named("sealed");
    CHECK_OK(lull_seal());
    CHECK_OK(lull_add_memory(sim_ram(MIB), MIB));
    struct lull_heap *heap = lull_heap_create(&(struct lull_heap_config){.name = "radio"});
    LULL_STORE(root->next, lull_heap_alloc_data(heap, 100, 0));
    printf("made %p as packet\nmade %p as raw\n", root->next, lull_alloc_pages(3, 0, NULL));
    LULL_STORE(root->items[0], lull_alloc_data(MIB / 2));
}

static void tables(void)
{
    root = named("top");
    struct lull_table *outer = root->items[0] = lull_table_create();
    struct lull_table *inner = lull_table_create();
    void *key = root->next = named("key");
    CHECK_OK(lull_table_put(outer, root, inner));
    CHECK_OK(lull_table_put(inner, key, named("value")));
    CHECK_OK(lull_table_put(outer, named("dead key"), named("of a dead key")));
    CHECK_OK(lull_table_put(lull_table_create(), key, named("of a dead table")));
}

/* More names than a dump remembers at once, each met twice. */
static void names(void)
{
    static char texts[MANY_TYPES][16];
    static struct lull_type types[MANY_TYPES];
    for (size_t i = 0; i < 2 * MANY_TYPES; i++) {
        size_t which = i % MANY_TYPES;
        CHECK(snprintf(texts[which], sizeof texts[which], "kind %zu", which) > 0);
        types[which] = pair_type;
        types[which].name = texts[which];
        struct pair *pair = lull_new_array(&types[which], 1 + which);
        pair->next = root;
        root = pair;
    }
}

/* A list in which each pair also points to some earlier one. */
static void grow_list(size_t length)
{
    static struct pair *earlier[4096];
    uint32_t state = 1;
    for (size_t i = 0; i < length; i++) {
        struct pair *pair = lull_new(&pair_type);
        CHECK(pair);
        state = state * 1664525 + 1013904223;
        LULL_STORE(pair->next, root);
        LULL_STORE(pair->items[0], earlier[state >> 20]);
        LULL_STORE(root, earlier[state >> 20] = pair);
    }
}

static void sweeping(void)
{
    grow_list(3000);
    root = NULL;
    lull_request_cycle();
    while (lull_current_phase() != LULL_SWEEPING)
        lull_step();
    LULL_STORE(root, named("newborn"));
}

static void million(void)
{
    CHECK_OK(lull_add_memory(sim_ram(128 * MIB), 128 * MIB));
    grow_list(1000000);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*build)(void);
    } scenes[] = {{"links", links}, {"contents", contents}, {"places", places},  {"tables", tables},
                  {"names", names}, {"sweeping", sweeping}, {"million", million}};
    for (size_t i = 0; count == 2 && i < LULL_COUNT(scenes); i++) {
        if (strcmp(arguments[1], scenes[i].name) != 0)
            continue;
        sim_start(MIB, &(struct lull_config){.max_types = 2 * MANY_TYPES});
        CHECK_OK(lull_add_root_slots(&root, 1));
        scenes[i].build();
        struct lull_sink sink = {write_out, stdout};
        CHECK_OK(lull_print_stats(&sink, NULL));
        CHECK_OK(lull_dump(&sink, detail));
        return 0;
    }
    return 1;
}
