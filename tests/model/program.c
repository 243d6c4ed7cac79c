/* One program, from lull_init to an empty heap. */
#include "model.h"
#include <stdio.h>

enum {
    MOST_OPERATIONS = 128,
    MOST_FEATURES = 32,
    MENU_LENGTH = 1024,
    LONGEST_PROGRAM = 30000,
    MOST_CYCLES = 150 /* a heap that stays full would collect at every step, and find little */
};

struct model model;
struct tally tally;
const struct feature *features[MOST_FEATURES + 1];

static struct operation *operations[MOST_OPERATIONS];
static size_t operation_count;

/* For each context, its operations in proportion to their weights. */
static struct operation *menus[IN_HANDLER + 1][MENU_LENGTH];

void register_operation(struct operation *operation)
{
    CHECK_LT(operation_count, MOST_OPERATIONS);
    operations[operation_count++] = operation;
}

void register_feature(const struct feature *feature)
{
    static size_t count;
    CHECK_LT(count, MOST_FEATURES);
    features[count++] = feature;
}

const struct operation *operation_never_run(void)
{
    for (size_t i = 0; i < operation_count; i++) {
        if (!operations[i]->runs)
            return operations[i];
    }
    return NULL;
}

static void write_menu(enum context context, const size_t *weights)
{
    size_t total = 0;
    for (size_t i = 0; i < operation_count; i++)
        total += operations[i]->contexts & context ? weights[i] : 0;
    CHECK(total);
    size_t sum = 0;
    size_t length = 0;
    for (size_t i = 0; i < operation_count; i++) {
        sum += operations[i]->contexts & context ? weights[i] : 0;
        while (length < sum * MENU_LENGTH / total)
            menus[context][length++] = operations[i];
    }
}

/* Each program all but leaves some operations out and overdoes others. With one even mix, a heap
 * would never fill up, and no cycle would be left to allocation alone. */
static void write_menus(void)
{
    static const size_t biases[] = {1, 1, 16, 64, 64, 64, 64, 256};
    size_t weights[MOST_OPERATIONS];
    for (size_t i = 0; i < operation_count; i++)
        weights[i] = operations[i]->weight * biases[choose(LULL_COUNT(biases))];
    write_menu(IN_THREAD, weights);
    write_menu(IN_IDLE, weights);
    write_menu(IN_HANDLER, weights);
}

void run_operation(void)
{
    enum context context = sim.running && !model.stackless ? IN_THREAD : IN_IDLE;
    if (sim.in_handler)
        context = IN_HANDLER;
    struct operation *operation = menus[context][choose(MENU_LENGTH)];
    if (tally.verbose)
        printf("# %zu %s%s\n", model.operations, operation->name,
               sim.in_handler ? " (handler)" : "");
    model.operations++;
    operation->runs++;
    operation->run();
}

void start_program(uint64_t seed)
{
    choose_by_seed(seed);
    sim_reset();
    model = (struct model){0};
    write_menus();
    TELL_FEATURES(configure, &model.config);
    start_on_first_bank();
    TELL_FEATURES(start, );
}

void collect_everything(void)
{
    trace_shadows();
    lull_collect();
    check_reclaimed(model.traces);
}

/* An audit costs about what a cycle does, so there is one for each, unless they come very fast. */
static void continue_program(size_t *cycles, size_t *audited_at)
{
    run_operation();
    CHECK_ERROR(LULL_OK);
    if (tally.verbose)
        check_reachable();
    if (model.operations % 8)
        return;
    sim_check_at_rest();
    if (shadow_count > MOST_SHADOWS / 2 && !model.inhibitions)
        collect_everything();
    if (model.operations - *audited_at > shadow_count / 2) {
        size_t now = stats_now().counters.cycles;
        if (now != *cycles) {
            audit();
            *cycles = now;
            *audited_at = model.operations;
        }
    }
}

static void add_to_tally(const struct lull_counters *counters)
{
    tally.operations += model.operations;
    tally.counters.cycles += counters->cycles;
    tally.counters.idle_work += counters->idle_work;
    tally.counters.paid_slices += counters->paid_slices;
    tally.counters.masked_rounds += counters->masked_rounds;
    tally.counters.forced_rounds += counters->forced_rounds;
    tally.counters.full_collections += counters->full_collections;
    tally.counters.failures += counters->failures;
}

void finish_program(void)
{
    audit();
    struct lull_stats stats = stats_now();
    add_to_tally(&stats.counters);
    model.finishing = true;
    TELL_FEATURES(finish, );
    if (model.on_borders) /* cycles may have run before the contexts were wiped */
        doubt();
    lull_idle(NULL, NULL); /* carries out the handlers' frees */
    audit();
    collect_everything();
    TELL_FEATURES(tidy, );
    audit();
    verify();
    CHECK_ERROR(LULL_OK);
    CHECK(!shadow_count || model.sealed);
    for (size_t i = 0; i < shadow_count; i++)
        shadow_bury(shadows[i]);
    while (shadow_count)
        shadow_forget(shadows[0]);
}

void run_seeded_program(uint64_t seed)
{
    size_t cycles = 0;
    size_t audited_at = 0;
    start_program(seed);
    for (size_t length = choose(LONGEST_PROGRAM);
         model.operations < length && cycles < MOST_CYCLES;)
        continue_program(&cycles, &audited_at);
    finish_program();
}

/* The first bytes choose the settings and the mix, and the rest each step. */
void run_fuzzed_program(const uint8_t *bytes, size_t count)
{
    size_t cycles = 0;
    size_t audited_at = 0;
    uint32_t seed;
    if (count < sizeof seed)
        return;
    memcpy(&seed, bytes, sizeof seed);
    start_program(seed);
    choose_by_bytes(bytes + sizeof seed, count - sizeof seed);
    while (bytes_remain())
        continue_program(&cycles, &audited_at);
    finish_program();
}
