/* Plain picolibc firmware, with no kernel and no port: only linker/lull-picolibc.ld tells Lull
 * where the static data and the stack are. */
#include <lull.h>
#include <lull/control.h>
#include <lull/stats.h>
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

/* Bytes of stack that an allocation may use. */
#ifdef __OPTIMIZE__
#define STACK_BUDGET 720
#else
#define STACK_BUDGET 1024
#endif
#define STACK_PAINT 0x5aa55aa5

extern uint32_t lull_port_stack_low[];

static uintptr_t pool[2048];

static void *volatile in_data = (void *)1;
static void *volatile in_bss;
static _Thread_local void *volatile in_tdata = (void *)1;
static _Thread_local void *volatile in_tbss;
static void *volatile in_preserve __attribute__((section(".preserve")));

/* Returns the complement of the new object's address, which keeps nothing alive. */
static NOINLINE uintptr_t plant(void *volatile *slot)
{
    *slot = lull_alloc(24);
    return ~(uintptr_t)*slot;
}

__attribute__((always_inline)) static inline const uint32_t *stack_pointer(void)
{
    const uint32_t *sp;

    __asm__ volatile("mov %0, sp" : "=r"(sp));
    return sp;
}

/* Overwrites the dead part of the stack. */
static NOINLINE void paint_stack(void)
{
    for (volatile uint32_t *word = lull_port_stack_low; word < stack_pointer(); word++)
        *word = STACK_PAINT;
}

static NOINLINE bool is_allocated(uintptr_t hidden)
{
    return lull_base((void *)~hidden) != NULL;
}

static NOINLINE bool survives(uintptr_t hidden)
{
    paint_stack();
    lull_collect();
    return is_allocated(hidden);
}

/* The second half shows that nothing but the slot kept the object. */
static bool is_root(void *volatile *slot)
{
    const uintptr_t hidden = plant(slot);
    const bool kept = survives(hidden);

    *slot = NULL;
    return kept && !survives(hidden);
}

static NOINLINE size_t cycles(void)
{
    struct lull_stats stats;

    return lull_get_stats(&stats) == LULL_OK ? stats.counters.cycles : 0;
}

struct link {
    struct link *next;
    uint32_t serial;
};

/* Keeps the newest few links, and collects only when the loop has nothing else to do. */
static bool loop_keeps_its_list(void)
{
    enum {
        KEPT = 16,
        PASSES = 5000
    };
    const size_t before = cycles();
    struct link *head = NULL;

    for (uint32_t serial = 0; serial < PASSES; serial++) {
        struct link *link = lull_alloc(sizeof *link);

        if (!link)
            return false;
        *link = (struct link){head, serial};
        head = link;
        for (uint32_t age = 0; age < KEPT && age < serial; age++) {
            link = link->next;
            if (lull_base(link) != link || link->serial != serial - age - 1)
                return false;
        }
        link->next = NULL;
        lull_idle(NULL, NULL);
    }
    return cycles() > before && lull_verify(NULL) == LULL_OK;
}

/* Fills the heap with a live list of every kind of object, so that allocation takes each step up to
 * a full collection and a refusal. */
static NOINLINE size_t stack_used_by_allocation(void)
{
    void *volatile head = NULL;
    const uint32_t *top = stack_pointer();
    const volatile uint32_t *deepest = lull_port_stack_low;

    paint_stack();
    for (;;) {
        void **plain = lull_alloc(4 * sizeof(void *));
        void **typed = lull_new_array(&lull_ref_type, 4);

        if (!plain || !typed)
            break;
        plain[0] = head;
        plain[1] = lull_alloc_data(20);
        LULL_STORE(typed[0], plain);
        head = typed;
        lull_alloc(100);
    }
    while (*deepest == STACK_PAINT)
        deepest++;
    return (size_t)(top - deepest) * sizeof *top;
}

static bool allocation_keeps_to_its_stack_budget(void)
{
    const size_t before = cycles();
    const size_t used = stack_used_by_allocation();

    printf("# an allocation that collects used %zu bytes of stack\n", used);
    return cycles() > before && used <= STACK_BUDGET;
}

/* The default port has none. */
static bool what_needs_a_clock_is_refused(void)
{
    static const struct lull_config budget = {.strict = true, .cpu_share = 20};
    return lull_set_config(&budget) == LULL_NO_CLOCK && lull_take_error() == LULL_NO_CLOCK &&
           !lull_idle_for(100, NULL, NULL) && lull_take_error() == LULL_NO_CLOCK;
}

static int failures;

static void check(bool ok, const char *name)
{
    static int number;

    printf("%s %d %s\n", ok ? "ok" : "not ok", ++number, name);
    failures += !ok;
}

int main(void)
{
    void *volatile on_stack = NULL;

    puts("1..10");
    check(lull_init(pool, sizeof pool, NULL) == LULL_OK, "starts_with_the_default_port");
    check(is_root(&in_data), "data_is_a_root");
    check(is_root(&in_bss), "bss_is_a_root");
    check(is_root(&in_tdata), "thread_local_data_is_a_root");
    check(is_root(&in_tbss), "thread_local_bss_is_a_root");
    check(is_root(&in_preserve), "preserved_data_is_a_root");
    check(is_root(&on_stack), "the_stack_is_a_root");
    check(loop_keeps_its_list(), "a_loop_collects_in_its_idle_time");
    check(what_needs_a_clock_is_refused(), "what_needs_a_clock_is_refused");
    check(allocation_keeps_to_its_stack_budget(), "allocation_keeps_to_its_stack_budget");
    return failures;
}
