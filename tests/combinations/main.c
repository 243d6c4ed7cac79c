/* Runs each set of features in a process of its own, until the heap has turned over a few times. */
#include "features.h"

#include <gc.h>
#include <lull/debug.h>
#include <lull/port.h>
#include <lull/smp.h>
#include <lull/stats.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STRICT = 1 << 1,
    HEAP_BYTES = 256 << 10,
    TURNOVERS = 4,
    SECONDS_FOR_A_HANG = 60
};

static char logged[16 << 10];

const char *check_log(void)
{
    return logged;
}
static const char *awaited_refusal;

void lull_port_log(const char *text)
{
    const size_t used = strlen(logged);
    (void)snprintf(logged + used, sizeof logged - used, "%s", text);
}

static bool names_both(const char *layer)
{
    return strstr(logged, "strict mode") && strstr(logged, layer);
}

void lull_port_panic(const char *message)
{
    if (awaited_refusal && (names_both(awaited_refusal) ||
                            (strstr(message, awaited_refusal) && strstr(message, "lull_shutdown"))))
        _exit(EXIT_SUCCESS);
    FAIL("%s", message);
}

#ifdef LULL_SMP
static void *collect_beside(void *unused)
{
    CHECK_OK(lull_smp_join());
    for (;;) {
        if (!lull_idle(NULL, NULL))
            usleep(50);
    }
    return unused;
}
#endif

static void start_lull(void)
{
    alarm(SECONDS_FOR_A_HANG);
    CHECK_OK(lull_init(malloc(HEAP_BYTES), HEAP_BYTES, &(struct lull_config){.max_cpus = 2}));
#ifdef LULL_SMP
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, collect_beside, NULL));
#endif
}

static void renew(const struct feature *feature, size_t turn)
{
    const size_t slot = turn % SLOTS;
    if (turn >= SLOTS) {
        const struct node *node = feature->held(slot);
        CHECK(lull_base(node) == node && lull_base(node->child) == node->child);
        CHECK(node->value == turn - SLOTS && node->child->value == turn - SLOTS);
    }
    feature->hold(slot, turn);
}

/* `set` has a bit for each feature. */
static void run_together(unsigned set)
{
    start_lull();
    for (unsigned i = 0; i < FEATURES; i++) {
        awaited_refusal = set & STRICT && features[i].lacks_barrier ? features[i].name : NULL;
        if (set >> i & 1) {
            features[i].start();
            CHECK(!awaited_refusal);
        }
    }
    awaited_refusal = NULL;

    struct lull_stats stats = {0};
    for (size_t turn = 0; stats.counters.allocated < (size_t)TURNOVERS * HEAP_BYTES; turn++) {
        for (unsigned i = 0; i < FEATURES; i++) {
            if (set >> i & 1 && features[i].hold)
                renew(&features[i], turn);
        }
        if (turn % 512 == 256)
            lull_request_cycle();
        lull_step();
        CHECK_OK(lull_get_stats(&stats));
    }
    for (unsigned i = 0; i < FEATURES; i++) {
        if (set >> i & 1 && features[i].was_used)
            features[i].was_used();
    }
    CHECK_OK(lull_verify(NULL));
    CHECK(!lull_debug_warnings() && !*logged);
}

static void turn_strict_late(unsigned layer)
{
    start_lull();
    features[layer].start();
    CHECK_REFUSES(set_strict(), LULL_BAD_CONFIG);
    CHECK(names_both(features[layer].name));
}

/* Ends in the refusal: of strict mode by malloc, and of any second start by gc.h. */
static void restart_strict(unsigned layer)
{
    const struct lull_config strict = {.strict = true};
    CHECK_OK(lull_init(malloc(HEAP_BYTES), HEAP_BYTES, NULL));
    features[layer].start();
    lull_shutdown();
    CHECK_OK(lull_init(malloc(HEAP_BYTES), HEAP_BYTES, &strict));
    awaited_refusal = features[layer].name;
    features[layer].start();
    FAIL("%s was not refused", features[layer].name);
}

static void resize_after_shutdown(unsigned unused)
{
    (void)unused;
    CHECK_OK(lull_init(malloc(HEAP_BYTES), HEAP_BYTES, NULL));
    void *object = GC_malloc(16);
    lull_shutdown();
    awaited_refusal = "gc.h";
    FAIL("GC_realloc gave %p", GC_realloc(object, 1000));
}

static bool passes(void (*test)(unsigned), unsigned argument, unsigned number)
{
    (void)fflush(stdout);
    if (!fork()) {
        test(argument);
        _exit(EXIT_SUCCESS);
    }
    int status;
    const bool passed = wait(&status) > 0 && !status;
    printf("%s %u", passed ? "ok" : "not ok", number);
    return passed;
}

int main(void)
{
    unsigned count = 0;
    bool all_passed = true;
    for (unsigned set = 1; set < 1 << FEATURES; set += 2) {
        all_passed &= passes(run_together, set, ++count);
        for (unsigned i = 0; i < FEATURES; i++) {
            if (set >> i & 1)
                printf("%s %s", i ? "," : "", features[i].name);
        }
        printf("\n");
    }
    for (unsigned i = 0; i < FEATURES; i++) {
        if (features[i].lacks_barrier) {
            all_passed &= passes(turn_strict_late, i, ++count);
            printf(" strict mode is refused after %s\n", features[i].name);
            all_passed &= passes(restart_strict, i, ++count);
            printf(" %s is refused after a restart in strict mode\n", features[i].name);
        }
    }
    all_passed &= passes(resize_after_shutdown, 0, ++count);
    printf(" GC_realloc is refused after lull_shutdown\n");
    printf("1..%u\n", count);
    return !all_passed;
}
