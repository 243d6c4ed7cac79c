#ifndef KERNEL_H
#define KERNEL_H

#include <lull/thread.h>
#include <stdint.h>

struct task {
    void *sp;            /* while it is switched out */
    volatile bool alive; /* never set for the idle task, which runs when no other can */
    uint32_t wake_at;
    struct lull_thread *heap_thread; /* NULL for the idle task */
    struct lull_thread record;
};

/* kernel.c */
extern volatile uint32_t ticks;
bool spawn(void (*body)(void *), void *arg);
void sleep(uint32_t duration);
void preemption_off(void);
void preemption_on(void);
void print(const char *text);
__attribute__((noreturn)) void power_off(bool passed);

/* port.c */
void heap_start(struct task *first, void *ram, size_t size);
void heap_task_begins(struct task *task, void *stack, size_t size);
void heap_task_ends(struct task *task);
void heap_task_runs(struct task *task);

/* main.c */
bool run_programs(void);

#endif
