/* What the scenes share. They use only the kernel's public interface. */
#ifndef TESTS_FREERTOS_RIG_H
#define TESTS_FREERTOS_RIG_H

#include "../support/check.h"

#include "FreeRTOS.h"
#include "queue.h"
#include "semphr.h"
#include "task.h"
#include "timers.h"

#define NOINLINE __attribute__((noinline))
#define UNUSED __attribute__((unused))

enum {
    SCENE_PRIORITY = 2,
    TASK_DEPTH = 320
};

struct scene {
    const char *name;
    void (*play)(void);
};

/* Each ends with an empty one. */
extern const struct scene heap_scenes[], task_scenes[], hold_scenes[], passage_scenes[];

void board_start(void);

/* The tick's handler calls it, while it is not NULL. */
extern void (*volatile at_each_tick)(void);

/* The kernel calls it as it frees a task, while it is not NULL. */
extern void (*volatile at_clean_up)(void);

extern volatile uint32_t ticks, idle_hook_calls, failed_allocations;
extern bool clock_rate_is_known;

TaskHandle_t start_task(TaskFunction_t code, void *parameter, UBaseType_t priority);
void spin_for(uint32_t count); /* ticks */
void choose_mode(bool strict, unsigned promises, size_t slice_work);

/* An object that nothing points to, as a word that no scan takes for a pointer. */
uintptr_t make_hidden(void);
bool is_alive(uintptr_t hidden);
#define UNHIDE(hidden) ((void *)~(hidden))

void scrub_stack(void);
void collect_all(void);

/* The next panic must contain these words. It then ends its task, which has the hold so often. */
void expect_panic(const char *words, unsigned holds);
bool has_panicked(void);

#endif
