/* Lull as the heap of FreeRTOS, in place of heap_4.c; see docs/freertos.md.
 *
 * The hold neither locks the scheduler nor raises a priority. The kernel chooses a task as ever,
 * and if that one would have to wait for Lull, the holder runs in its place. So no time slice or
 * inherited priority can let a second heap task in, and other tasks are not held off at all. */
#ifndef LULL_NO_BARRIER_IN_FILE
#define LULL_NO_BARRIER_IN_FILE
#endif

#include <lull.h>
#include <lull/port.h>
#include <lull/stats.h>
#include <string.h>

#include "FreeRTOS.h"
#include "queue.h"
#include "task.h"
#include "timers.h"

#ifndef LULL_FREERTOS_H
#error "Lull: end FreeRTOSConfig.h with #include <lull/freertos.h>"
#endif
#if tskKERNEL_VERSION_MAJOR * 100 + tskKERNEL_VERSION_MINOR < 1101
#error "Lull: tskKERNEL_VERSION_NUMBER must be V11.1.0 or later"
#endif
#if configNUMBER_OF_CORES != 1 || defined(LULL_SMP)
#error "Lull: configNUMBER_OF_CORES must be 1, and LULL_SMP must not be defined"
#endif
#if portUSING_MPU_WRAPPERS
#error "Lull: portUSING_MPU_WRAPPERS must be 0, as heap tasks need privilege"
#endif
#if portSTACK_GROWTH > 0
#error "Lull: portSTACK_GROWTH must be negative"
#endif
#if !configRECORD_STACK_HIGH_ADDRESS || !INCLUDE_xTaskGetSchedulerState
#error "Lull: configRECORD_STACK_HIGH_ADDRESS and INCLUDE_xTaskGetSchedulerState must stay 1"
#endif
#if !defined(__riscv) && !(defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M')
#error "Lull: FREERTOS_PORT must be one for Cortex-M or RISC-V"
#endif

/* The idle task collects. The setting is often a cast, which #if cannot read. */
#ifdef __OPTIMIZE__
#define LEAST_IDLE_STACK (256 * sizeof(void *))
#define LEAST_IDLE_WORDS "256 words"
#else
#define LEAST_IDLE_STACK (512 * sizeof(void *))
#define LEAST_IDLE_WORDS "512 words without optimisation"
#endif
#if !configSUPPORT_STATIC_ALLOCATION || configKERNEL_PROVIDED_STATIC_MEMORY
_Static_assert(configMINIMAL_STACK_SIZE * sizeof(StackType_t) >= LEAST_IDLE_STACK,
               "Lull: configMINIMAL_STACK_SIZE must be at least " LEAST_IDLE_WORDS);
#endif

#define KERNELS(function) extern __typeof__(function) lull_kernel_##function

/* Tasks. ----------------------------------------------------------------------------------------
 */

/* It follows a dynamic task's block, or a static task's stack. */
struct task {
    volatile bool uses_heap;
    volatile bool wants_hold;
    volatile bool opted_out;
    volatile uint8_t visits; /* calls that allocate, and that it has yet to leave */
    TaskHandle_t handle;
    struct creation *creation; /* while it is in xTaskCreate or xTaskCreateStatic */
    struct task *next_urgent;
    struct lull_thread thread;
};

/* On the creator's stack. */
struct creation {
    struct task *room; /* for the record; NULL: after the task's block */
    struct task *made;
    void *volatile stack; /* in sight, as the kernel stores it without the barrier */
};

static struct task own_tasks[1 + configUSE_TIMERS]; /* the idle task, then the timer task */
static struct task before_scheduler;                /* stands for `main`, which has no handle */
static struct task *volatile running = &before_scheduler;
static struct task *urgent_tasks; /* changes with the hold */

static struct task *volatile lender; /* the idle task runs in its place, to reap */
static volatile bool in_idle_hook;   /* the program's */

static List_t *ready_lists;
static const List_t *deleted_tasks;
static const volatile TickType_t *next_unblock_time;

/* portSETUP_TCB checks that these members are where StaticTask_t says. */
#define MEMBER(type, handle, dummy) (*(type *)((char *)(handle) + offsetof(StaticTask_t, dummy)))
#define STATE_ITEM(handle) MEMBER(ListItem_t, handle, xDummy3)
#define PRIORITY(handle) MEMBER(volatile UBaseType_t, handle, uxDummy5)
#define STACK(handle) MEMBER(StackType_t *, handle, pxDummy6)

/* The kernel's ports leave the highest word of a stack unused, and it points to the record. */
#define TOP_WORD(handle) MEMBER(struct task **, handle, pxDummy8)

static struct task *task_of(TaskHandle_t handle)
{
    return handle ? *TOP_WORD(handle) : running;
}

static bool is_ready(TaskHandle_t handle)
{
    return listIS_CONTAINED_WITHIN(&ready_lists[PRIORITY(handle)], &STATE_ITEM(handle));
}

/* The hold. -------------------------------------------------------------------------------------
 */

static struct task *volatile holder;
static struct task *volatile suspender; /* it has suspended the scheduler, and waits for the hold */
static unsigned holds;
static volatile bool owes_switch;   /* the running task is not the kernel's choice */
static UBaseType_t hidden_priority; /* the holder's, while it runs with a false one; or 0 */

static bool must_wait(const struct task *task)
{
    return task->uses_heap || task->wants_hold;
}

/* The kernel asks for no switch when such an urgent task wakes. */
static bool outranks_an_urgent_task(const struct task *task)
{
    const struct task *each = urgent_tasks;
    while (each && PRIORITY(each->handle) > PRIORITY(task->handle))
        each = each->next_urgent;
    return each;
}

static struct task *urgent_task_or_holder(void)
{
    struct task *best = NULL;
    for (struct task *each = urgent_tasks; each; each = each->next_urgent) {
        if (!must_wait(each) && is_ready(each->handle) &&
            (!best || PRIORITY(each->handle) > PRIORITY(best->handle)))
            best = each;
    }
    return best ? best : holder;
}

static struct task *stand_in_for(const struct task *chosen)
{
    if (!is_ready(holder->handle))
        lull_port_panic("a task blocked inside Lull");
    if (suspender)
        return holder;
    /* It keeps its turn among its equals. */
    ready_lists[PRIORITY(chosen->handle)].pxIndex = STATE_ITEM(chosen->handle).pxPrevious;

    struct task *next = urgent_task_or_holder();
    if (next == holder && outranks_an_urgent_task(next)) {
        /* Only handlers see this, and they only compare it. Each waking now leads to a switch. */
        hidden_priority = PRIORITY(next->handle);
        PRIORITY(next->handle) = 0;
    }
    return next;
}

static TaskHandle_t switch_to(TaskHandle_t chosen)
{
    if (hidden_priority)
        PRIORITY(running->handle) = hidden_priority;
    hidden_priority = 0;
    struct task *next = *TOP_WORD(chosen);
    if (next == lender)
        next = &own_tasks[0];
    if (suspender)
        next = suspender;
    owes_switch = suspender || (holder && must_wait(next));
    if (owes_switch && holder)
        next = stand_in_for(next);
    running = next;
    lull_thread_switch(&next->thread);
    return next->handle;
}

/* vTaskSuspend also chooses before the scheduler starts, and then `main` runs on. */
TaskHandle_t lull_freertos_switch(TaskHandle_t chosen)
{
    return running == &before_scheduler ? chosen : switch_to(chosen);
}

static bool is_masked(void)
{
    const uintptr_t outer = lull_port_mask();
    const bool was_masked = lull_port_mask() == outer;
    lull_port_unmask(outer);
    return was_masked;
}

/* Not in a critical section, which on RISC-V a yield would break open. */
static void yield_if_allowed(void)
{
    if (!is_masked() && xTaskGetSchedulerState() == taskSCHEDULER_RUNNING)
        taskYIELD();
}

/* A suspended scheduler is resumed for this. Only the holder runs then, and only until it leaves
 * Lull. The switch that is owed afterwards makes up for any that the kernel wanted. */
static void wait_for_holder(struct task *self)
{
    unsigned depth = 0;
    for (; xTaskGetSchedulerState() == taskSCHEDULER_SUSPENDED; depth++) {
        suspender = self;
        xTaskResumeAll();
    }
    taskYIELD();
    while (depth--)
        vTaskSuspendAll();
    suspender = NULL;
}

/* The switch hides the holder's priority. */
static void make_way_for_urgent_tasks(const struct task *self)
{
    if (configUSE_PREEMPTION && self->handle && outranks_an_urgent_task(self))
        yield_if_allowed();
}

/* It nests. A task that must wait runs only while no other has the hold, so this needs no mask. */
static void hold(void)
{
    struct task *self = running;
    self->wants_hold = true;
    if (holder != self) {
        /* Whether or not there is a holder, or the fault would show only by chance. */
        if (!self->uses_heap && self->handle && is_masked())
            lull_port_panic("an opted-out task used the heap in a critical section");
        if (holder)
            wait_for_holder(self);
        holder = self;
        make_way_for_urgent_tasks(self);
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* what the hold covers comes after it is taken */
    holds++;
}

static void release(void)
{
    if (--holds)
        return;
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* and before it is given up */
    holder = NULL;
    running->wants_hold = false;
    if (owes_switch)
        taskYIELD();
}

static uintptr_t mask_before_hold;

void lull_port_hold(enum lull_hold whom)
{
    if (whom == LULL_HOLD_HANDLERS)
        mask_before_hold = lull_port_mask();
    else
        hold();
}

void lull_port_release(enum lull_hold whom)
{
    if (whom == LULL_HOLD_HANDLERS)
        lull_port_unmask(mask_before_hold);
    else
        release();
}

/* What the CPU's defaults do not know. ----------------------------------------------------------
 */

#ifdef __riscv
/* The kernel gives handlers a stack of their own. */
bool lull_port_in_handler(void)
{
    const struct lull_thread *thread = &running->thread;
    const uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
    return thread->stack_high &&
           (sp < (uintptr_t)thread->stack_low || sp > (uintptr_t)thread->stack_high);
}
#elif __ARM_ARCH_ISA_THUMB >= 2
/* Interrupts above configMAX_SYSCALL_INTERRUPT_PRIORITY stay on. */
uintptr_t lull_port_mask(void)
{
    return portSET_INTERRUPT_MASK_FROM_ISR();
}

void lull_port_unmask(uintptr_t saved)
{
    portCLEAR_INTERRUPT_MASK_FROM_ISR(saved);
}

/* ICSR hides what BASEPRI keeps off, but not what PRIMASK does. */
bool lull_port_interrupt_pending(void)
{
    enum {
        VECTPENDING = 0x1FF << 12
    };
    uint32_t icsr;
    uint32_t basepri;
    uint32_t primask;
    __asm__ volatile("mrs %2, primask\n"
                     "mrs %1, basepri\n"
                     "cpsid i\n"
                     "msr basepri, %3\n"
                     "isb\n"
                     "ldr %0, [%4]\n"
                     "msr basepri, %1\n"
                     "isb\n"
                     "msr primask, %2"
                     : "=&r"(icsr), "=&r"(basepri), "=&r"(primask)
                     : "r"(0), "r"(0xE000ED04));
    return icsr & VECTPENDING;
}
#endif

/* Starting. -------------------------------------------------------------------------------------
 */

#if defined(configTOTAL_HEAP_SIZE) && configAPPLICATION_ALLOCATED_HEAP
extern uint8_t ucHeap[configTOTAL_HEAP_SIZE];
#elif defined(configTOTAL_HEAP_SIZE)
static _Alignas(2 * sizeof(void *)) uint8_t ucHeap[configTOTAL_HEAP_SIZE];
#endif

static void start_on(void *base, size_t size)
{
#ifdef configLULL_SETTINGS
    static const struct lull_config settings = configLULL_SETTINGS;
#define SETTINGS (&settings)
#else
#define SETTINGS NULL
#endif
    const size_t skipped = -(uintptr_t)base % sizeof(void *);
    const lull_status status = lull_init((char *)base + skipped, size - skipped, SETTINGS);
    if (status != LULL_OK)
        lull_port_panic(status == LULL_BAD_STACK ? "the linker script lacks lull.ld"
                                                 : "bad heap size or configLULL_SETTINGS");
}

static bool has_started(void)
{
    return running != &before_scheduler || lull_thread_current();
}

void lull_freertos_start(void)
{
    if (has_started())
        return;
#ifdef configTOTAL_HEAP_SIZE
    start_on(ucHeap, sizeof ucHeap);
#else
    lull_port_panic(
        "without configTOTAL_HEAP_SIZE, call vPortDefineHeapRegions or lull_init first");
#endif
}

/* Attaching and detaching. ----------------------------------------------------------------------
 */

/* These two need the hold. */
static void attach(struct task *task)
{
    task->uses_heap = true;
    if (lull_thread_attach(&task->thread) != LULL_OK)
        lull_port_panic("two tasks' stacks overlap");
}

static void detach(struct task *task)
{
    if (task->uses_heap)
        lull_thread_detach(&task->thread);
    task->uses_heap = false;
}

/* Any task is a heap task for the length of a call that allocates, as only its stack may know of
 * the new block. If it is opted out meanwhile, that takes effect at the end. */
static void begin_visit(void)
{
    lull_freertos_start();
    struct task *self = running;
    self->visits++;
    if (self->uses_heap || !self->handle)
        return;
    hold();
    attach(self);
    const uintptr_t saved = lull_port_mask();
    lull_thread_switch(&self->thread);
    lull_port_unmask(saved);
    release();
}

static void end_visit(void)
{
    struct task *self = running;
    if (!--self->visits && self->opted_out)
        lull_freertos_opt_out(NULL);
}

void lull_freertos_opt_out(TaskHandle_t task)
{
    struct task *record = task_of(task);
    if (!record->handle)
        lull_port_panic("main cannot opt out");
    hold();
    record->opted_out = true;
    if (!record->visits)
        detach(record);
    release();
}

/* Needs the hold. The switch reads the list at any time, so one store takes a task out. */
static void forget_urgent(const struct task *task)
{
    struct task *volatile *link = &urgent_tasks;
    while (*link && *link != task)
        link = &(*link)->next_urgent;
    if (*link)
        *link = task->next_urgent;
}

void lull_freertos_make_urgent(TaskHandle_t task)
{
    struct task *record = task_of(task);
    hold();
    lull_freertos_opt_out(task);
    forget_urgent(record);
    record->next_urgent = urgent_tasks;
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* the switch sees the link before the task */
    urgent_tasks = record;
    release();
}

/* vTaskStartScheduler makes these last. The stack of `main` then goes to the handlers. */
static void admit_own_task(struct task *task, TaskHandle_t first)
{
    lull_freertos_start();
    attach(task);
    const size_t stack = (uintptr_t)task->thread.stack_high - (uintptr_t)task->thread.stack_low;
    if (configSUPPORT_STATIC_ALLOCATION && task == own_tasks &&
        stack + portBYTE_ALIGNMENT < LEAST_IDLE_STACK)
        lull_port_panic("vApplicationGetIdleTaskMemory must give " LEAST_IDLE_WORDS);
    if (task == &own_tasks[configUSE_TIMERS]) {
        lull_thread_detach(lull_thread_current());
        switch_to(first);
    }
}

/* In the kernel's critical section. Attaching takes too long for that, so the creator takes the
 * hold, which keeps the new task from running, and attaches it afterwards. */
void lull_freertos_created(TaskHandle_t created, TaskHandle_t first, List_t *lists,
                           const List_t *deleted, const volatile void *unblock_time)
{
    ready_lists = lists;
    deleted_tasks = deleted;
    next_unblock_time = unblock_time;
    struct creation *creation = running->creation;
    struct task *task = &own_tasks[own_tasks[0].handle ? configUSE_TIMERS : 0];
    if (creation)
        task = creation->made =
            creation->room ? creation->room : (void *)((StaticTask_t *)created + 1);
    else if (task->handle)
        lull_port_panic("only the kernel may define MPU_WRAPPERS_INCLUDED_FROM_API_FILE");

    *TOP_WORD(created) = task;
    task->uses_heap = true;
    task->handle = created;
    task->thread.stack_low = STACK(created);
    task->thread.stack_high = TOP_WORD(created);
    task->thread.saved_sp = (void *const volatile *)created; /* pxTopOfStack comes first */
    task->thread.registers = created;                        /* a static one may lie in no root */
    task->thread.registers_size = sizeof(StaticTask_t);
    if (creation)
        hold();
    else
        admit_own_task(task, first);
}

static bool has_tasks_to_reap(void)
{
    return deleted_tasks && listCURRENT_LIST_LENGTH(deleted_tasks);
}

/* Only the idle task frees a task that has deleted itself, and collecting may have taken all of
 * its time. So it gets the creator's, unless it is in a hook that might sleep. */
static void let_idle_task_reap(void)
{
    if (configUSE_PREEMPTION && has_tasks_to_reap() && holder != running && !in_idle_hook) {
        lender = running;
        yield_if_allowed();
        lender = NULL;
    }
}

static void end_creation(const struct creation *creation)
{
    running->creation = NULL;
    if (creation->made) {
        make_way_for_urgent_tasks(running); /* the critical section did not allow it */
        attach(creation->made);
        release();
    }
    end_visit();
}

#if configSUPPORT_DYNAMIC_ALLOCATION
KERNELS(xTaskCreate);
BaseType_t xTaskCreate(TaskFunction_t code, const char *const name,
                       const configSTACK_DEPTH_TYPE depth, void *const parameter,
                       UBaseType_t priority, TaskHandle_t *const handle)
{
    void *volatile in_sight = parameter;
    struct creation creation = {NULL, NULL, NULL};
    let_idle_task_reap();
    begin_visit();
    running->creation = &creation;
    const BaseType_t result =
        lull_kernel_xTaskCreate(code, name, depth, parameter, priority, handle);
    end_creation(&creation);
    (void)in_sight;
    return result;
}
#endif

#if configSUPPORT_STATIC_ALLOCATION
KERNELS(xTaskCreateStatic);
TaskHandle_t xTaskCreateStatic(TaskFunction_t code, const char *const name,
                               const configSTACK_DEPTH_TYPE depth, void *const parameter,
                               UBaseType_t priority, StackType_t *const stack,
                               StaticTask_t *const block)
{
    const size_t taken = sizeof(struct task) / sizeof(StackType_t);
    if (!stack || depth < 2 * taken)
        lull_port_panic("xTaskCreateStatic needs a larger stack");
    void *volatile in_sight = parameter;
    struct creation creation = {memset(stack + depth - taken, 0, sizeof(struct task)), NULL, stack};
    begin_visit();
    running->creation = &creation;
    TaskHandle_t handle = lull_kernel_xTaskCreateStatic(
        code, name, (configSTACK_DEPTH_TYPE)(depth - taken), parameter, priority, stack, block);
    end_creation(&creation);
    (void)in_sight;
    return handle;
}
#endif

#if INCLUDE_vTaskSuspend
KERNELS(vTaskSuspend);
void vTaskSuspend(TaskHandle_t handle)
{
    const bool is_other = task_of(handle) != running;
    if (is_other)
        hold();
    lull_kernel_vTaskSuspend(handle);
    if (is_other)
        release();
}
#endif

#if INCLUDE_vTaskDelete
/* It stops the task with the hold, so never one that has it. It deletes without, as the kernel then
 * calls the program's and the C library's clean-up, which may take a mutex. */
KERNELS(vTaskDelete);
void vTaskDelete(TaskHandle_t handle)
{
    struct task *task = task_of(handle);
    hold();
    if (task != running)
        lull_kernel_vTaskSuspend(handle);
    detach(task);
    forget_urgent(task);
    release();
    lull_kernel_vTaskDelete(handle);
}
#endif

/* Idle time. ------------------------------------------------------------------------------------
 */

static bool was_interrupted;

/* The idle task also reaps deleted tasks, and makes way for those that cannot preempt it. */
static bool idle_task_is_needed(void *unused)
{
    (void)unused;
    for (size_t i = 1; !configUSE_PREEMPTION && i < configMAX_PRIORITIES; i++) {
        if (listCURRENT_LIST_LENGTH(&ready_lists[i]))
            return true;
    }
    return has_tasks_to_reap() || ((configIDLE_SHOULD_YIELD || !configUSE_PREEMPTION) &&
                                   listCURRENT_LIST_LENGTH(&ready_lists[tskIDLE_PRIORITY]) > 1);
}

static bool collect_in_idle_time(void)
{
#if configUSE_TICKLESS_IDLE && !defined(LULL_SMALL)
    const uint64_t tick = (uint64_t)lull_port_clock_khz() * 1000 / configTICK_RATE_HZ;
    const TickType_t left = *next_unblock_time - xTaskGetTickCount();
    if (tick)
        return lull_idle_for(tick * (left < UINT16_MAX ? left : UINT16_MAX), idle_task_is_needed,
                             NULL);
#endif
    return lull_idle(idle_task_is_needed, NULL);
}

/* The kernel has just reaped, unless the idle task was preempted on its way from there. */
void lull_freertos_idle(void)
{
    if (lender && !has_tasks_to_reap()) {
        lender = NULL;
        taskYIELD();
    }
    was_interrupted = collect_in_idle_time();
#if configUSE_IDLE_HOOK
    in_idle_hook = true;
    if (!has_tasks_to_reap()) /* the hook may sleep */
        vApplicationIdleHook();
    in_idle_hook = false;
#endif
}

bool lull_freertos_may_sleep(void)
{
    return !was_interrupted && !has_tasks_to_reap();
}

/* The heap's interface. -------------------------------------------------------------------------
 */

/* The kernel relinks its blocks without the barrier, also in handlers. So each is a plain object
 * in a ring, which alone keeps it alive. The hold covers the ring and the counts. */
struct block {
    struct block *next;
    struct block *previous;
};

static struct block ring = {&ring, &ring};
static struct run *stack_area;
static size_t allocations;
static size_t frees;

#define PADDING \
    (portBYTE_ALIGNMENT > sizeof(struct block) ? portBYTE_ALIGNMENT - sizeof(struct block) : 0)

/* Only `next` needs the barrier, as it leads to all. */
static void link_blocks(struct block *first, struct block *second)
{
    LULL_STORE(first->next, second);
    second->previous = first;
}

static void *report_allocation(void *address, size_t size)
{
    (void)size;
    traceMALLOC(address, size);
#if configUSE_MALLOC_FAILED_HOOK
    if (!address)
        vApplicationMallocFailedHook();
#endif
    return address;
}

void *pvPortMalloc(size_t size)
{
    configASSERT(!lull_port_in_handler());
    begin_visit();
    const size_t more =
        sizeof(struct block) + PADDING + (running->creation ? sizeof(struct task) : 0);
    char *object = size && size + more > size ? lull_alloc(size + more) : NULL;
    struct block *block = NULL;
    if (object) {
        block = (struct block *)(object + (((uintptr_t)object + sizeof *block) & PADDING));
        hold();
        link_blocks(block, ring.next);
        link_blocks(&ring, block++);
        allocations++;
        release();
    }
    end_visit();
    return report_allocation(block, size);
}

void *pvPortCalloc(size_t count, size_t size)
{
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? NULL : pvPortMalloc(total);
}

/* Needs the hold. A macro, so that the size is worked out only for those who want it. */
#if defined(configHEAP_CLEAR_MEMORY_ON_FREE) && configHEAP_CLEAR_MEMORY_ON_FREE
#define clear_if_wanted(address, size) memset(address, 0, size)
#else
#define clear_if_wanted(address, size) ((void)0)
#endif
#define report_free(address, size)      \
    do {                                \
        traceFREE(address, size);       \
        clear_if_wanted(address, size); \
        frees++;                        \
    } while (0)

void vPortFree(void *address)
{
    if (!address)
        return;
    struct block *block = (struct block *)address - 1;
    hold();
    void *object = lull_base(block);
    if (!object || (uintptr_t)block - (uintptr_t)object > PADDING || !block->next ||
        block->next->previous != block)
        lull_port_panic("vPortFree: no block of pvPortMalloc's");
    link_blocks(block->previous, block->next);
    report_free(address, lull_size(object) - (size_t)((char *)address - (char *)object));
    lull_free(object);
    release();
}

#ifdef LULL_FREERTOS_SERVES_STACKS
#ifndef configLULL_STACK_AREA_SIZE
#define configLULL_STACK_AREA_SIZE 0
#endif

/* Small objects that live long can leave no hole for a stack. So stacks may have an area of their
 * own: one data object, cut into runs that each begin with this. The hold covers it. */
struct run {
    size_t length; /* in units of its own size */
    bool in_use;
};

#define AREA_LENGTH ((configLULL_STACK_AREA_SIZE) / sizeof(struct run))

static void make_area(void)
{
    LULL_STORE(stack_area, lull_alloc_data(AREA_LENGTH * sizeof(struct run)));
    if (!stack_area)
        lull_port_panic("no room for configLULL_STACK_AREA_SIZE");
    *stack_area = (struct run){AREA_LENGTH, false};
}

/* The best fit, which joins free neighbours as it goes. Linear in the number of stacks. */
static void *take_from_area(size_t size)
{
    const size_t length = 1 + size / sizeof(struct run) + (size % sizeof(struct run) != 0);
    const struct run *end = stack_area + AREA_LENGTH;
    struct run *best = NULL;
    for (struct run *run = stack_area; run != end; run += run->length) {
        if (run->in_use)
            continue;
        while (run + run->length != end && !run[run->length].in_use)
            run->length += run[run->length].length;
        if (run->length >= length && (!best || run->length < best->length))
            best = run;
    }
    if (!best)
        return NULL;
    if (best->length > length)
        best[length] = (struct run){best->length - length, false};
    *best = (struct run){length, true};
    return best + 1;
}

/* Data, as only the part in use is to be scanned. Its task keeps it alive. */
void *pvPortMallocStack(size_t size)
{
    lull_freertos_start();
    hold();
    if (AREA_LENGTH && !stack_area)
        make_area();
    void *stack = AREA_LENGTH ? take_from_area(size) : NULL;
    release();
    if (!stack)
        stack = lull_alloc_data(size);
    if (running->creation)
        running->creation->stack = stack;
    hold();
    allocations += stack != NULL;
    release();
    return report_allocation(stack, size);
}

void vPortFreeStack(void *stack)
{
    struct run *run = (struct run *)stack - 1;
    hold();
    if (AREA_LENGTH && lull_base(stack) == stack_area) {
        report_free(stack, (run->length - 1) * sizeof *run);
        run->in_use = false;
    } else {
        report_free(stack, lull_size(stack));
        lull_free(stack);
    }
    release();
}
#endif

#ifndef LULL_SMALL
void vPortDefineHeapRegions(const HeapRegion_t *const regions)
{
    for (const HeapRegion_t *each = regions; each->xSizeInBytes; each++) {
        const size_t skipped = -(uintptr_t)each->pucStartAddress % sizeof(void *);
        if (!has_started())
            start_on(each->pucStartAddress, each->xSizeInBytes);
        else if (lull_add_memory(each->pucStartAddress + skipped, each->xSizeInBytes - skipped) !=
                 LULL_OK)
            lull_port_panic("vPortDefineHeapRegions: a region is too small, or overlaps another");
    }
}
#endif

/* Lull's own low mark cannot be reset. Until it falls again, the least that was asked for stands.
 */
static size_t least_free_at_reset;
static size_t least_free_seen;

/* Garbage counts as used. Lull does not count its holes, so those two figures are 0. */
void vPortGetHeapStats(HeapStats_t *heap)
{
    struct lull_stats stats;
    lull_freertos_start();
    hold();
    lull_get_stats(&stats);
    if (least_free_seen > stats.free)
        least_free_seen = stats.free;
    const bool was_reset = least_free_seen && stats.least_free == least_free_at_reset;
    heap->xAvailableHeapSpaceInBytes = stats.free;
    heap->xSizeOfLargestFreeBlockInBytes = stats.largest_free;
    heap->xSizeOfSmallestFreeBlockInBytes = heap->xNumberOfFreeBlocks = 0;
    heap->xMinimumEverFreeBytesRemaining = was_reset ? least_free_seen : stats.least_free;
    heap->xNumberOfSuccessfulAllocations = allocations;
    heap->xNumberOfSuccessfulFrees = frees;
    release();
}

size_t xPortGetFreeHeapSize(void)
{
    HeapStats_t heap;
    vPortGetHeapStats(&heap);
    return heap.xAvailableHeapSpaceInBytes;
}

size_t xPortGetMinimumEverFreeHeapSize(void)
{
    HeapStats_t heap;
    vPortGetHeapStats(&heap);
    return heap.xMinimumEverFreeBytesRemaining;
}

void xPortResetHeapMinimumEverFreeHeapSize(void); /* V11.1 does not declare it */
void xPortResetHeapMinimumEverFreeHeapSize(void)
{
    struct lull_stats stats;
    lull_freertos_start();
    hold();
    lull_get_stats(&stats);
    least_free_at_reset = stats.least_free;
    least_free_seen = stats.free;
    release();
}

void vPortInitialiseBlocks(void)
{
}

/* With the scheduler stopped. */
void vPortHeapResetState(void)
{
    running = &before_scheduler;
    lull_shutdown();
    memset(own_tasks, 0, sizeof own_tasks);
    urgent_tasks = NULL;
    stack_area = NULL;
    ring.next = ring.previous = &ring;
    allocations = frees = least_free_seen = 0;
}

/* Pointers that pass through the kernel. --------------------------------------------------------
 */

typedef void *__attribute__((may_alias)) any_pointer;

/* The kernel's memcpy. A queue copies in a critical section, so no marking begins meanwhile. */
void *lull_freertos_copy(void *to, const void *from, size_t size)
{
    size_t done = 0;
    if (LULL_BARRIER_ON() && (uintptr_t)to % sizeof(void *) == 0) {
        for (void *value; size - done >= sizeof value; done += sizeof value) {
            __builtin_memcpy(&value, (const char *)from + done, sizeof value);
            LULL_STORE(*(any_pointer *)((char *)to + done), value);
        }
    }
    memcpy((char *)to + done, (const char *)from + done, size - done);
    return to;
}

/* Comes after the kernel's store. Since the caller needs the value for this, it stays in sight. */
static void shade(const void *value)
{
    const void *slot;
    LULL_STORE(slot, value);
}

#if configUSE_TASK_NOTIFICATIONS
/* The kernel writes to a local first, so that the value is in sight until it has been shaded. */
static void pass_on(uint32_t *to, uint32_t value)
{
    if (to)
        *(volatile uint32_t *)to = value;
    shade((void *)(uintptr_t)value);
}

KERNELS(xTaskGenericNotify);
BaseType_t xTaskGenericNotify(TaskHandle_t task, UBaseType_t index, uint32_t value,
                              eNotifyAction action, uint32_t *previous)
{
    uint32_t old = 0;
    const BaseType_t result =
        lull_kernel_xTaskGenericNotify(task, index, value, action, previous ? &old : NULL);
    pass_on(NULL, value);
    pass_on(previous, old);
    return result;
}

KERNELS(xTaskGenericNotifyFromISR);
BaseType_t xTaskGenericNotifyFromISR(TaskHandle_t task, UBaseType_t index, uint32_t value,
                                     eNotifyAction action, uint32_t *previous, BaseType_t *woken)
{
    uint32_t old = 0;
    const BaseType_t result = lull_kernel_xTaskGenericNotifyFromISR(task, index, value, action,
                                                                    previous ? &old : NULL, woken);
    pass_on(NULL, value);
    pass_on(previous, old);
    return result;
}

KERNELS(xTaskGenericNotifyWait);
BaseType_t xTaskGenericNotifyWait(UBaseType_t index, uint32_t clear_on_entry,
                                  uint32_t clear_on_exit, uint32_t *value, TickType_t ticks)
{
    uint32_t received = 0;
    const BaseType_t result = lull_kernel_xTaskGenericNotifyWait(
        index, clear_on_entry, clear_on_exit, value ? &received : NULL, ticks);
    pass_on(value, received);
    return result;
}
#endif

#if configNUM_THREAD_LOCAL_STORAGE_POINTERS
KERNELS(vTaskSetThreadLocalStoragePointer);
void vTaskSetThreadLocalStoragePointer(TaskHandle_t task, BaseType_t index, void *value)
{
    lull_kernel_vTaskSetThreadLocalStoragePointer(task, index, value);
    shade(value);
}
#endif

#if configUSE_APPLICATION_TASK_TAG
KERNELS(vTaskSetApplicationTaskTag);
void vTaskSetApplicationTaskTag(TaskHandle_t task, TaskHookFunction_t tag)
{
    lull_kernel_vTaskSetApplicationTaskTag(task, tag);
    shade((void *)(uintptr_t)tag);
}
#endif

#if configUSE_TIMERS && configSUPPORT_DYNAMIC_ALLOCATION
KERNELS(xTimerCreate);
TimerHandle_t xTimerCreate(const char *const name, const TickType_t period,
                           const BaseType_t reloads, void *const id,
                           TimerCallbackFunction_t callback)
{
    TimerHandle_t timer = lull_kernel_xTimerCreate(name, period, reloads, id, callback);
    shade(name);
    shade(id);
    return timer;
}
#endif

#if configUSE_TIMERS && configSUPPORT_STATIC_ALLOCATION
KERNELS(xTimerCreateStatic);
TimerHandle_t xTimerCreateStatic(const char *const name, const TickType_t period,
                                 const BaseType_t reloads, void *const id,
                                 TimerCallbackFunction_t callback, StaticTimer_t *block)
{
    TimerHandle_t timer =
        lull_kernel_xTimerCreateStatic(name, period, reloads, id, callback, block);
    shade(name);
    shade(id);
    return timer;
}
#endif

#if configUSE_TIMERS
KERNELS(vTimerSetTimerID);
void vTimerSetTimerID(TimerHandle_t timer, void *id)
{
    lull_kernel_vTimerSetTimerID(timer, id);
    shade(id);
}
#endif

#if configSUPPORT_STATIC_ALLOCATION
KERNELS(xQueueGenericCreateStatic);
QueueHandle_t xQueueGenericCreateStatic(const UBaseType_t length, const UBaseType_t item_size,
                                        uint8_t *storage, StaticQueue_t *block, const uint8_t type)
{
    if (item_size % sizeof(void *) == 0 && (uintptr_t)storage % sizeof(void *))
        lull_port_panic("xQueueCreateStatic: align the storage, or no scan sees a pointer in it");
    return lull_kernel_xQueueGenericCreateStatic(length, item_size, storage, block, type);
}
#endif
