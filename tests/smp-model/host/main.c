/* The model on pthreads: `smp-model FIRST_SEED WORLDS OPERATIONS_IN_EACH`. A seed fixes a world's
 * settings and each thread's choices, but not how the threads interleave. With REGIONS in the
 * environment, objects move. */
#define _GNU_SOURCE
#include "../model.h"
#include <link.h>
#include <lull/bank.h>
#include <lull/cpu.h>
#include <lull/host.h>
#include <lull/port.h>
#include <lull/report.h>
#include <lull/reserve.h>
#include <lull/roots.h>
#include <lull/stats.h>
#include <lull/thread.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BANK_BYTES = 640 << 10,
    RESERVE_BYTES = 4096,
    QUOTA_BYTES = 48 << 10,
    STACK_BYTES = 128 << 10,
    MOST_IDLERS = 2,
    LONG_RUN = 2000000, /* operations */
    SECONDS_FOR_A_HANG = 100
};

static struct world *world;
static uint32_t world_seed;
static atomic_uint seeds;
static atomic_bool over;
static _Thread_local bool in_handler;

void machine_fail(const char *what, word detail)
{
    printf("not ok 1 world %u: %s (%#zx)\n", world_seed, what, (size_t)detail);
    (void)fflush(stdout);
    _exit(1);
}

bool lull_port_in_handler(void)
{
    return in_handler;
}

static uint32_t new_seed(void)
{
    return world_seed << 16 ^ atomic_fetch_add_explicit(&seeds, 1, memory_order_relaxed);
}

/* To the other CPUs it is a handler like any other, though it interrupts its own only in a nap. */
static void run_handler(void)
{
    uintptr_t saved = lull_port_mask();
    in_handler = true;
    world_interrupt(world, new_seed());
    in_handler = false;
    lull_port_unmask(saved);
}

static void nap(uint32_t random)
{
    if (random % 2)
        run_handler();
    if (random & 6)
        sched_yield();
    else
        usleep(random >> 24);
}

static void switch_to(struct lull_thread *next)
{
    uintptr_t saved = lull_port_mask();
    lull_thread_switch(next);
    lull_port_unmask(saved);
}

static void nap_switched_out(void *random, const void *sp)
{
    struct lull_thread *self = lull_thread_current();
    __atomic_store_n((void **)self->saved_sp, (void *)sp, __ATOMIC_RELEASE);
    switch_to(NULL);
    nap(*(uint32_t *)random);
    switch_to(self);
}

/* A heap thread mostly gives up its CPU meanwhile, as it would under a kernel. */
void machine_nap(uint32_t random)
{
    if (random & 0x30 && lull_thread_current()) {
        lull_cpu_spill(nap_switched_out, &random);
        lull_thread_woke();
    } else {
        nap(random);
    }
}

static pthread_t start(void *(*body)(void *))
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_create(&thread, &attributes, body, NULL);
    REQUIRE(!error, "a thread cannot start", error);
    pthread_attr_destroy(&attributes);
    return thread;
}

/* As a kernel would do it. These bounds leave out the thread-local data, of which ThreadSanitizer
 * has nearly a megabyte. */
__attribute__((noinline)) static bool live_attached_by_hand(uint32_t seed, char *stack_high)
{
    void *volatile sp = __builtin_frame_address(0);
    struct lull_thread self = {
        .stack_low = stack_high - STACK_BYTES / 2, .stack_high = stack_high, .saved_sp = &sp};
    MUST(lull_smp_join());
    MUST(lull_thread_attach(&self));
    switch_to(&self);
    bool more = world_live(world, seed);
    MUST(lull_thread_detach(&self));
    MUST(lull_smp_leave());
    return more;
}

/* Some leave the ending to their exit. */
static bool live_as_host_thread(uint32_t seed)
{
    MUST(lull_host_thread_begin());
    bool more = world_live(world, seed);
    if (seed % 2)
        MUST(lull_host_thread_end());
    return more;
}

static void *work(void *unused)
{
    uint32_t seed = new_seed();
    bool more = random_from(seed) >> 27 ? live_attached_by_hand(seed, __builtin_frame_address(0))
                                        : live_as_host_thread(seed);
    return more ? world : unused;
}

static void *work_in_shifts(void *unused)
{
    for (void *more = world; more;)
        pthread_join(start(work), &more);
    return unused;
}

static bool is_over(void *unused)
{
    (void)unused;
    return atomic_load_explicit(&over, memory_order_relaxed);
}

/* A CPU with no heap thread, which now and then goes offline. */
static void *idle(void *unused)
{
    uint32_t random = random_from(new_seed());
    while (!is_over(NULL)) {
        MUST(lull_smp_join());
        do {
            lull_idle(is_over, NULL);
            MUST(lull_take_error());
            machine_nap(next_random(&random));
        } while (next_random(&random) % 64);
        MUST(lull_smp_leave());
        sched_yield();
    }
    return unused;
}

/* Static data would keep garbage, and under a sanitizer takes long to scan. */
static int unroot_segments(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            MUST(lull_remove_roots((const void *)(info->dlpi_addr + segment->p_vaddr)));
    }
    return 0;
}

static void start_lull(char *memory, uint32_t *random)
{
    struct lull_config config = {.max_cpus = 1 + MOST_WORKERS + MOST_IDLERS};
    world_choose(world, world_seed, &config);
    config.mark_stack_entries = next_random(random) % 3 ? 16 : 256;
    config.page_size = 1024;
    MUST(lull_init(memory, BANK_BYTES, &config));
    dl_iterate_phdr(unroot_segments, NULL);
    MUST(lull_reserve_for_handlers(RESERVE_BYTES));
    for (size_t i = 0; i < HEAPS; i++) {
        world->heaps[i] = lull_heap_create(&(struct lull_heap_config){"named", i * QUOTA_BYTES, 0});
        MUST(lull_take_error());
    }
}

/* It stays empty, so only a feature with tables for each bank can keep it. */
static void lend_or_take_back(char *bank, bool *is_lent)
{
    if (!*is_lent)
        MUST(lull_add_bank(bank, BANK_BYTES / 16, LULL_BANK_CLOSED));
    else if (lull_remove_memory(bank) != LULL_OK) {
        REQUIRE(lull_take_error() == LULL_IN_USE && (!world->bare || world->regions),
                "an empty bank was not removed", bank);
        return;
    }
    *is_lent = !*is_lent;
}

/* Meanwhile the first thread changes the banks, and has the heap verified in whatever phase it is.
 */
static void run_threads(char *second_bank, uint32_t *random)
{
    pthread_t threads[MOST_WORKERS + MOST_IDLERS];
    unsigned count = world->workers + next_random(random) % (MOST_IDLERS + 1);
    bool is_lent = false;
    over = false;
    MUST(lull_stackless_begin());
    for (unsigned i = 0; i < count; i++)
        threads[i] = start(i < world->workers ? work_in_shifts : idle);
    for (unsigned turn = 0; world_goes_on(world); turn++) {
        usleep(3000);
        if (turn == 3 && second_bank)
            MUST(lull_add_memory(second_bank, BANK_BYTES / 4));
        if (turn % 8 == 4 && second_bank)
            MUST(lull_set_bank_use(second_bank,
                                   turn % 16 == 4 ? LULL_BANK_SPILL : LULL_BANK_GENERAL));
        if (turn % 8 == 1 && second_bank)
            lend_or_take_back(second_bank + BANK_BYTES / 2, &is_lent);
        if (turn % 8 == 7)
            MUST(lull_verify(NULL));
    }
    over = true;
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    MUST(lull_stackless_end());
}

static struct lull_counters run_world(size_t operations, size_t totals[TALLIES])
{
    size_t size = 2 * BANK_BYTES + sizeof *world;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED, "there is no memory for a world", size);
    uint32_t random = random_from(~world_seed);
    world = (struct world *)(memory + 2 * BANK_BYTES);
    world->operations = operations;
    world->regions = getenv("REGIONS");
    seeds = 0;
    alarm(SECONDS_FOR_A_HANG);

    start_lull(memory, &random);
    world_begin(world);
    run_threads(next_random(&random) % 2 ? memory + BANK_BYTES : NULL, &random);
    world_end(world);
    REQUIRE(!lull_find_by_type("(plain)") && !lull_find_by_type("(data)"),
            "an unreachable object is left", 0);

    struct lull_stats stats;
    MUST(lull_get_stats(&stats));
    for (unsigned i = 0; i < TALLIES; i++)
        totals[i] += world->tallies[i];
    if (world->regions)
        printf("# %zu moves seen in world %u\n", world->moves, world_seed);
    lull_shutdown();
    munmap(memory, size);
    return stats.counters;
}

int main(int argc, char **argv)
{
    unsigned long numbers[3] = {0};
    char *end = "";
    for (int i = 0; i < 3 && argc == 4 && !*end; i++)
        numbers[i] = strtoul(argv[i + 1], &end, 10);
    if (*end || !numbers[1] || !numbers[2]) {
        (void)fprintf(stderr, "usage: %s FIRST_SEED WORLDS OPERATIONS_IN_EACH\n", argv[0]);
        return 2;
    }

    size_t totals[TALLIES] = {0};
    size_t cycles = 0;
    size_t forced_rounds = 0;
    printf("1..1\n");
    for (unsigned long i = 0; i < numbers[1]; i++) {
        world_seed = (uint32_t)(numbers[0] + i);
        struct lull_counters counters = run_world(numbers[2], totals);
        cycles += counters.cycles;
        forced_rounds += counters.forced_rounds;
    }
    for (unsigned i = 0; i < TALLIES; i++) {
        printf("# %zu %s\n", totals[i], tally_name(i));
        bool is_rare = i == RECYCLED && totals[OPERATIONS] < LONG_RUN;
        REQUIRE(totals[i] || is_rare, "the programs have left something out", i);
    }
    printf("# %zu cycles, %zu forced rounds\n", cycles, forced_rounds);
    printf("ok 1 threads_keep_the_heap_and_its_shadow_alike\n");
    return 0;
}
