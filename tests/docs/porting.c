#include "manual.h"

static char console[4096];
static volatile uint32_t timer_ticks;

#define console_write(text) strncat(console, text, sizeof console - strlen(console) - 1)
#define panic(message) FAIL("%s\n%s", message, console)

void start_heap(void *ram, size_t size);

#include "porting/run-the-self-test-then-start-the-heap-1.inc"

#include "porting/run-the-self-test-then-start-the-heap-2.inc"

#include "porting/run-the-self-test-then-start-the-heap-3.inc"

#include <signal.h>
#include <sys/time.h>

/* A signal stands for the timer's interrupt. Unless a masked one stays pending, the self-test
 * waits as long as it may for one. */
static volatile uintptr_t masked;
static volatile bool pending;

static void tick(int signal)
{
    (void)signal;
    pending = masked;
    timer_ticks += !masked;
}

uintptr_t lull_port_mask(void)
{
    uintptr_t saved = masked;
    masked = true;
    return saved;
}

void lull_port_unmask(uintptr_t saved)
{
    masked = saved;
    if (pending)
        tick(SIGVTALRM);
}

#include <lull/encoded.h>
#include <lull/heap.h>
#include <lull/nowait.h>

enum {
    STACK_PAGES = 2,
    PTE_VALID = 1,
    PTE_READ = 2,
    PTE_WRITE = 4,
    PTE_GLOBAL = 32
};

struct task {
    struct lull_thread heap;
    char *stack;
};

void reap(struct task *zombie);

#include "porting/spin-locks-1.inc"

#include "porting/spin-locks-2.inc"

#include "porting/page-tables-1.inc"

static void end_a_task(void)
{
    struct task *task = lull_alloc(sizeof *task);
    task->heap.stack_low = task->stack = lull_alloc_pages(STACK_PAGES, 0, NULL);
    task->heap.stack_high = task->stack + STACK_PAGES * lull_page_size();
    CHECK_OK(lull_thread_attach(&task->heap));
    reap(task);
    CHECK_ERROR(LULL_OK);
    CHECK(!lull_base(task));
}

static void map_a_page(size_t index)
{
#include "porting/page-tables-2.inc"
    CHECK(page && lull_load_encoded(&table->entries[index], &sv39) == page);
}

int main(void)
{
    static _Alignas(16) char ram[64 << 10];
    CHECK(!sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = tick}, NULL));
    CHECK(!setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL));
    start_heap(ram, sizeof ram);
    CHECK(strstr(console, "ok 16") && lull_alloc(1));
    end_a_task();
    map_a_page(7);
    return 0;
}
