/* r9 and x18, which a platform may reserve. This file is built as such a platform's code. */
#include "../../kernel/test.h"

#include <lull/cpu.h>

#ifdef __aarch64__
#include <aarch64/kernel/frame.h>
#define RESERVED "x18"
#define SAVED_AT(sp) (((const struct frame *)(sp))->x[18])
#elif __ARM_ARCH_PROFILE != 'M'
#include <arm/kernel/frame.h>
#define RESERVED "r9"
#define SAVED_AT(sp) (((const struct frame *)(sp))->r[9])
#else
#include <cortex-m/kernel/system.h>
#define RESERVED "r9"
/* After the limit, r4-r7, EXC_RETURN and r8. */
#define SAVED_AT(sp) (((const uintptr_t *)(sp))[HAS_STACK_LIMITS + 6])
#endif

#define PLATFORM_DATA ((uintptr_t)0x91a7f0)
#define NOT_A_POINTER (~(uintptr_t)0x5afe)

static uintptr_t hidden;
static uintptr_t seen;
static volatile uint32_t stage;

static uintptr_t exchange_reserved(uintptr_t value)
{
    uintptr_t before;
    __asm__ volatile("mov %0, " RESERVED "\n"
                     "mov " RESERVED ", %1"
                     : "=&r"(before)
                     : "r"(value)
                     : "memory");
    return before;
}

static void look_at_reserved(void)
{
    seen = exchange_reserved(PLATFORM_DATA);
}

TEST(the_self_test_makes_no_call_with_the_reserved_register_changed)
{
    for (unsigned index = 0; index < lull_cpu_callee_saved_count; index++) {
        const uintptr_t kernels = exchange_reserved(PLATFORM_DATA);
        lull_cpu_call_holding(index, NOT_A_POINTER, look_at_reserved);
        exchange_reserved(kernels);
        if (seen != PLATFORM_DATA)
            fail("the probe of %s changed it", lull_cpu_register_names[index]);
    }
}

static struct thread *start_spinning(void (*spin)(void *arg), unsigned index)
{
    stage = 0;
    struct thread *thread = start(PRIORITY_LOW, spin, (void *)(uintptr_t)index);
    while (stage != 1)
        thread_sleep(1);
    return thread;
}

static void spin_in_probe(void *index)
{
    const uintptr_t kernels = exchange_reserved(PLATFORM_DATA);
    lull_cpu_spin_holding((unsigned)(uintptr_t)index, NOT_A_POINTER, &stage);
    exchange_reserved(kernels);
}

TEST(the_self_test_lets_no_handler_in_with_the_reserved_register_changed)
{
    for (unsigned index = 0; index < lull_cpu_register_count; index++) {
        struct thread *thread = start_spinning(spin_in_probe, index);
        if (SAVED_AT(thread->sp) != PLATFORM_DATA)
            fail("the probe of %s changed it", lull_cpu_register_names[index]);
        stage = 2;
        thread_join(thread);
    }
}

static void change_reserved(void *arg, const void *sp)
{
    (void)arg;
    (void)sp;
    exchange_reserved(PLATFORM_DATA);
}

TEST(the_spill_does_not_undo_a_change_to_the_reserved_register)
{
    const uintptr_t kernels = exchange_reserved(0);
    lull_cpu_spill(change_reserved, NULL);
    CHECK(exchange_reserved(kernels) == PLATFORM_DATA);
}

static void *new_object(void)
{
    return lull_alloc_data(1);
}

/* Leaves the pointer in no other register. */
__attribute__((always_inline)) static inline void reveal_in_reserved(void)
{
    uintptr_t value = hidden;
#ifdef __aarch64__
    __asm__ volatile("mvn x18, %0" : "+r"(value) : : "memory");
#else
    __asm__ volatile(".syntax unified\nmvns %0, %0\nmov r9, %0\nmovs %0, #0"
                     : "+l"(value)
                     :
                     : "cc", "memory");
#endif
}

static bool dies_now(void)
{
    wipe_dead_stack();
    lull_collect();
    return !is_allocated(hidden);
}

static bool keeps_when_collecting(unsigned unused)
{
    (void)unused;
    hidden = make_hidden(new_object);
    const uintptr_t kernels = exchange_reserved(0);
    reveal_in_reserved();
    lull_collect();
    __asm__ volatile("mov " RESERVED ", %0" : : "r"(kernels) : "memory");
    CHECK(is_allocated(hidden));
    return dies_now();
}

TEST(the_reserved_register_keeps_an_object_of_the_collecting_thread)
{
    CHECK(holds_at_some_address(keeps_when_collecting, 0));
}

static void *volatile until_held;

static void *new_kept_object(void)
{
    return until_held = new_object();
}

static void spin_with_object(void *unused)
{
    (void)unused;
    const uintptr_t kernels = exchange_reserved(0);
    reveal_in_reserved();
    for (stage = 1; stage != 2;) {
    }
    __asm__ volatile("mov " RESERVED ", %0" : : "r"(kernels) : "memory");
}

static bool keeps_when_preempted(unsigned unused)
{
    hidden = make_hidden(new_kept_object);
    struct thread *thread = start_spinning(spin_with_object, unused);
    until_held = NULL;
    CHECK(!dies_now());
    stage = 2;
    thread_join(thread);
    return dies_now();
}

TEST(the_reserved_register_keeps_an_object_of_a_preempted_thread)
{
    CHECK(holds_at_some_address(keeps_when_preempted, 0));
}
