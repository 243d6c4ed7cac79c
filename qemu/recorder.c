/* The command `trace`, for `make trace`. The linker routes the kernel's ticks and switches through
 * here, so other images pay nothing. Events wait in raw pages, and are printed afterwards. */
#include <command.h>
#include <console.h>
#include <lock.h>
#include <report.h>
#include <scheduler.h>

#include <hal/board.h>
#include <hal/smp.h>
#include <lull/heap.h>
#include <lull/observer.h>
#include <lull/regions.h>

enum kind {
    THREAD,
    INTERRUPT,
    RETURN,
    PAUSE,
    RESUME,
    PHASE,
    REST,
    COLLECTION,
    USED, /* from here on they carry bytes */
    EDEN,
    SURVIVOR,
    OLD,
    HUMONGOUS
};

struct event {
    uint32_t time; /* the clock's low half, which cannot wrap between two ticks */
    uint8_t kind;
    uint8_t cpu;
    union {
        const char *name;
        size_t bytes;
    };
};

/* Changed under the lock. */
static struct spinlock lock;
static struct event *events;
static size_t count, capacity;
static bool thread_is_known[MAX_CPUS];

/* The caller holds the lock, so that events are in order. NULL if there is no room. */
static struct event *add_event(enum kind kind)
{
    if (count >= capacity)
        return NULL;
    events[count].time = (uint32_t)board_clock();
    events[count].kind = (uint8_t)kind;
    events[count].cpu = (uint8_t)cpu_number();
    thread_is_known[cpu_number()] |= kind == THREAD;
    return &events[count++];
}

static void record(enum kind kind, const char *name)
{
    const uintptr_t saved = spin_lock(&lock);
    struct event *event = add_event(kind);
    if (event)
        event->name = name;
    spin_unlock(&lock, saved);
}

static void record_bytes(enum kind kind, size_t bytes)
{
    const uintptr_t saved = spin_lock(&lock);
    struct event *event = add_event(kind);
    if (event)
        event->bytes = bytes;
    spin_unlock(&lock, saved);
}

static void record_use(void)
{
    static struct lull_stats stats; /* under Lull's lock; a thread's stack may be small */
    if (lull_get_stats(&stats) == LULL_OK)
        record_bytes(USED, stats.used);
}

/* This takes long, so it comes after the end of the pause has been recorded. */
static void record_roles(void)
{
    static struct lull_region_stats stats;
    if (count >= capacity || lull_get_region_stats(&stats) != LULL_OK)
        return;
    record_bytes(EDEN, stats.eden_size); /* it is empty now */
    for (size_t role = LULL_ROLE_SURVIVOR; role <= LULL_ROLE_HUMONGOUS; role++)
        record_bytes((enum kind)(EDEN + role - LULL_ROLE_EDEN), stats.live[role]);
    record_use();
}

bool real_tick(void) __asm__("__real_kernel_tick");
bool recorded_tick(void) __asm__("__wrap_kernel_tick");
void *real_switch(void *sp) __asm__("__real_kernel_switch");
void *recorded_switch(void *sp) __asm__("__wrap_kernel_switch");

bool recorded_tick(void)
{
    if (MAX_CPUS > 1 && capacity && !thread_is_known[cpu_number()])
        record(THREAD, scheduler_running()->name);
    record(INTERRUPT, "timer");
    const bool due = real_tick();
    record(RETURN, "");
    return due;
}

void *recorded_switch(void *sp)
{
    void *next = real_switch(sp);
    if (next != sp)
        record(THREAD, scheduler_running()->name);
    return next;
}

static void notify(struct lull_observer *observer, const struct lull_event *event)
{
    static bool collected;
    (void)observer;
    if (event->kind == LULL_PAUSE_BEGINS) {
        record(PAUSE, lull_cause_name(event->cause));
    } else if (event->kind == LULL_PAUSE_ENDS) {
        record(RESUME, "");
        if (collected)
            record_roles();
        collected = false;
    } else if (event->kind >= LULL_YOUNG_COLLECTED) {
        static const char *const names[] = {"young", "mixed", "compaction"};
        record(COLLECTION, names[event->kind - LULL_YOUNG_COLLECTED]);
        collected = true;
    } else if (event->kind == LULL_CYCLE_ENDS) {
        record(REST, "");
        record_use();
    } else {
        record(PHASE, event->kind == LULL_MARKING_BEGINS ? "marking" : "sweeping");
        record_use();
    }
}

static void print_events(size_t total)
{
    static const char *const kinds[] = {
        [THREAD] = "thread",       [INTERRUPT] = "interrupt", [RETURN] = "return",
        [PAUSE] = "pause",         [RESUME] = "resume",       [PHASE] = "phase",
        [REST] = "rest",           [USED] = "used",           [COLLECTION] = "collection",
        [EDEN] = "eden",           [SURVIVOR] = "survivor",   [OLD] = "old",
        [HUMONGOUS] = "humongous",
    };
    print("@trace 0 begin %u\n", (unsigned)board_clock_khz());
    for (size_t i = 0; i < total; i++) {
        const struct event *event = &events[i];
        const uint32_t since = i ? event->time - events[i - 1].time : 0;
        if (MAX_CPUS > 1 && (!i || event->cpu != events[i - 1].cpu))
            print("@trace 0 cpu %u\n", (unsigned)event->cpu);
        print("@trace %x %s ", (unsigned)since, kinds[event->kind]);
        if (event->kind >= USED)
            print("%zu\n", event->bytes);
        else
            print("%s\n", event->name);
    }
    print("@trace 0 end\n");
}

static void record_command(struct text command, size_t room)
{
    static struct lull_observer observer = {notify, NULL};
    CHECK(lull_add_observer(&observer) == LULL_OK);
    uintptr_t saved = spin_lock(&lock);
    count = 0;
    for (unsigned cpu = 0; cpu < MAX_CPUS; cpu++)
        thread_is_known[cpu] = false;
    capacity = room;
    record(THREAD, scheduler_running()->name);
    spin_unlock(&lock, saved);

    command_run(command);
    record(THREAD, scheduler_running()->name); /* so that the last slice has its length */

    saved = spin_lock(&lock);
    capacity = 0;
    spin_unlock(&lock, saved);
    CHECK(lull_remove_observer(&observer) == LULL_OK);
    print_events(count);
    if (count == room)
        print("# the trace ends early, after %zu events; a larger heap holds more\n", room);
}

static void trace(struct text command)
{
    if (events || !command.length) {
        fail("trace takes one other command");
        return;
    }
    struct lull_stats stats;
    CHECK(lull_get_stats(&stats) == LULL_OK);
    const size_t pages = stats.largest_free / 4 / lull_page_size();
    events = lull_alloc_pages(pages, 0, NULL);
    if (!events) {
        fail("there is no room for a trace");
        return;
    }
    record_command(command, pages * lull_page_size() / sizeof *events);
    CHECK(lull_free_pages(events, pages) == LULL_OK);
    events = NULL;
}
COMMAND("trace", "COMMAND: run it, and print its switches, interrupts and pauses", trace);
