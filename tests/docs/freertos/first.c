/* The first task of the page on FreeRTOS, on the double of that kernel. */
#include <stdio.h>
#include <stdlib.h>

#include "FreeRTOSConfig.h"
#include "freertos/a-first-task-1.inc"

enum {
    SAMPLES = 20000 /* several times what the heap holds */
};

static void report(int sample)
{
    static int expected;
    if (sample == expected && ++expected < SAMPLES)
        return;
    printf("1..1\n%s 1 the first task's samples arrive\n", expected == SAMPLES ? "ok" : "not ok");
    exit(0);
}

#include "freertos/a-first-task-2.inc"

#include "freertos/a-first-task-3.inc"

#include "freertos/a-first-task-4.inc"

#include "freertos/a-first-task-5.inc"

void vApplicationTickHook(void)
{
}

void vApplicationIdleHook(void)
{
}

void vApplicationMallocFailedHook(void)
{
    report(-1);
}

void clean_up_task(void)
{
}
