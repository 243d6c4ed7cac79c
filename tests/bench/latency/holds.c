/* Times each span in which Lull holds the heap threads off: a slice, a slow path or a round. */
#include "probe.h"

#include <hal/kernel.h>
#include <lull/port.h>
#include <memory.h>
#include <scheduler.h>

enum {
    HISTORY = 4096 /* more holds than fit in a window */
};

struct span {
    uint64_t end;
    uint32_t length;
};

struct holds held;

/* On the heap as data, so that it adds nothing to a round. */
static struct span *history;
static unsigned oldest;
static unsigned newest;
static uint64_t held_in_history;

static struct {
    uint32_t inside;  /* what the probes add to the length of a hold */
    uint32_t probes;  /* and to the clock */
    uint32_t port;    /* the kernel's own hold and release */
    uint32_t reading; /* of the clock */
} cost;

static bool is_off;
static unsigned depth; /* only with two CPUs do holds nest */
static uint64_t began;
static bool began_marking;
static volatile uint64_t call_began;

void __real_lull_port_hold(enum lull_hold whom);
void __wrap_lull_port_hold(enum lull_hold whom);
void __real_lull_port_release(enum lull_hold whom);
void __wrap_lull_port_release(enum lull_hold whom);

static void keep_most(uint32_t *most, uint64_t value)
{
    if (value > *most)
        *most = value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
}

/* The busiest window is one that ends where a hold does. */
static void slide_window(uint64_t now, uint32_t length)
{
    if (newest - oldest == HISTORY)
        kernel_panic("more than %u holds in one window", HISTORY);
    history[newest++ % HISTORY] = (struct span){now, length};
    held_in_history += length;

    const struct span *first;
    while (first = &history[oldest % HISTORY], first->end + WINDOW_INSTRUCTIONS <= now) {
        held_in_history -= first->length;
        oldest++;
    }
    const uint64_t reach = now - first->end + first->length;
    keep_most(&held.busiest_window,
              held_in_history - (reach > WINDOW_INSTRUCTIONS ? reach - WINDOW_INSTRUCTIONS : 0));
}

/* The collector's share includes the port's work; the length of a slice does not. */
static void record(uint64_t now)
{
    const uint32_t length = now - began > cost.inside ? (uint32_t)(now - began - cost.inside) : 0;
    const bool idle = scheduler_running()->priority == PRIORITY_IDLE;
    held.total += length + cost.port;
    keep_most(&held.longest[idle][began_marking || is_marking()], length);
    slide_window(now, length + cost.port);
    clock_deduct(cost.probes);
}

static inline void begin_hold(void)
{
    if (is_off || (MAX_CPUS > 1 && (!is_measured() || depth++)))
        return;
    const uintptr_t saved = lull_port_mask();
    began = clock_stop();
    began_marking = is_marking();
    if (!call_began)
        call_began = began;
    clock_resume();
    lull_port_unmask(saved);
}

static inline void end_hold(void)
{
    if (is_off || (MAX_CPUS > 1 && (!is_measured() || --depth)))
        return;
    const uintptr_t saved = lull_port_mask();
    const uint64_t now = clock_stop();
    if (history)
        record(now);
    clock_resume();
    lull_port_unmask(saved);
}

__attribute__((noinline)) void __wrap_lull_port_hold(enum lull_hold whom)
{
    __real_lull_port_hold(whom);
    /* Before the run, the self-test's lull_verify does that to read another CPU's cache. */
    if (whom != LULL_HOLD_THREADS && (MAX_CPUS == 1 || history))
        kernel_panic("Lull held the handlers off");
    begin_hold();
}

__attribute__((noinline)) void __wrap_lull_port_release(enum lull_hold whom)
{
    end_hold();
    __real_lull_port_release(whom);
}

#ifdef LULL_SMP
void __real_lull_smp_answer(void);
void __wrap_lull_smp_answer(void);

/* To the thread that it interrupts, an answer is one more hold. */
void __wrap_lull_smp_answer(void)
{
    begin_hold();
    __real_lull_smp_answer();
    end_hold();
}
#endif

void call_begin(void)
{
    call_began = 0;
}

void call_end(void)
{
    if (!call_began)
        return;
    const uintptr_t saved = lull_port_mask();
    keep_most(&held.longest_call, clock_stop() + cost.probes - call_began);
    clock_deduct(cost.reading);
    clock_resume();
    lull_port_unmask(saved);
}

static void forget(void)
{
    held = (struct holds){0};
    oldest = newest;
    held_in_history = 0;
    longest_switch = 0;
}

static void do_nothing(enum lull_hold whom)
{
    (void)whom;
}

__attribute__((noinline)) static uint32_t count_pair(void (*volatile hold)(enum lull_hold),
                                                     void (*volatile release)(enum lull_hold))
{
    const uint64_t before = clock_now();
    hold(LULL_HOLD_THREADS);
    release(LULL_HOLD_THREADS);
    return (uint32_t)(clock_now() - before);
}

static void calibrate(void)
{
    const uintptr_t saved = lull_port_mask();
    const uint32_t bare = count_pair(do_nothing, do_nothing);
    const uint32_t real = count_pair(__real_lull_port_hold, __real_lull_port_release);
    const uint32_t probed = count_pair(__wrap_lull_port_hold, __wrap_lull_port_release);
    cost.inside = holds_longest();
    cost.probes = probed - real;
    cost.port = real - bare;
    cost.reading = bare;
    lull_port_unmask(saved);
}

void holds_stop(void)
{
    is_off = MAX_CPUS == 1;
}

void holds_start(void)
{
    is_off = false;
    if (!history) {
        void *memory = lull_alloc_data(HISTORY * sizeof(*history));
        LULL_STORE(history, must_exist(memory, "the history of holds"));
        calibrate();
    }
    forget();
}

uint32_t holds_longest(void)
{
    uint32_t most = 0;
    for (unsigned i = 0; i < 4; i++)
        keep_most(&most, held.longest[i / 2][i % 2]);
    return most;
}

void holds_report(void)
{
    figure("hold:thread-not-marking", held.longest[false][false]);
    figure("hold:thread-marking", held.longest[false][true]);
    figure("hold:idle-sweeping", held.longest[true][false]);
    figure("hold:idle-marking", held.longest[true][true]);
}
