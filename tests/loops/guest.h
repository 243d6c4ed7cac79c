/* What a file of generated loops starts with. All is weak, so that the compiler treats it as code
 * of another file. */
#include "device.h"
#include <stddef.h>
#include <stdint.h>

#define OPAQUE __attribute__((weak))
#define WORD(offset) (*(volatile int32_t *)(DEVICE + (offset)))

struct pair {
    int other, value;
};
struct triple {
    short value, other[2];
};
struct record {
    long other[5], value;
};
struct large {
    char other[196];
    int value;
};

OPAQUE void *fresh(size_t bytes)
{
    WORD(DEVICE_ARRAY) = (int32_t)bytes;
    return (void *)(intptr_t)WORD(DEVICE_ARRAY);
}

OPAQUE void call(void)
{
    WORD(DEVICE_CALL) = 0;
}

static long turns;

/* True `n` times, for a loop whose length the compiler cannot work out. */
OPAQUE int more(long n)
{
    call();
    return turns++ < n;
}

/* 37 turns fill a vector twice and leave a tail. */
static void run_loops(long (*const loops[])(long n, long k), int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        turns = 0;
        WORD(DEVICE_BEGIN) = i;
        loops[i](37, 1000);
    }
    for (;;)
        WORD(DEVICE_FINISH) = 0;
}
