/* Replaces the oldest of many messages, and times each replacement. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MESSAGES = 200000,
    WARM_UP = 3 * MESSAGES, /* so that no call waits for a page to be mapped */
    CALLS = 2000000,
    LEAST_SIZE = 64,
    MOST_SIZE = 1024
};

struct message {
    uint32_t serial;
    uint32_t size;
    unsigned char body[];
};

static uint32_t next_size(uint64_t *random)
{
    return LEAST_SIZE + random_below(random, MOST_SIZE - LEAST_SIZE + 1);
}

static size_t peak_live(uint32_t end)
{
    uint64_t newest = options.seed;
    uint64_t oldest = options.seed;
    size_t live = MESSAGES * sizeof(void *);
    size_t peak = 0;
    for (uint32_t serial = 0; serial < end; serial++) {
        live += next_size(&newest);
        live -= serial < MESSAGES ? 0 : next_size(&oldest);
        peak = live > peak ? live : peak;
    }
    return peak;
}

static void check_message(const struct message *message, uint32_t serial)
{
    check(message->serial == serial &&
              message->body[message->size - sizeof(*message) - 1] == (unsigned char)serial,
          "a message was overwritten");
}

/* Returns the time that the allocator and the store took. */
static uint64_t replace(struct message **ring, uint32_t serial, uint32_t size)
{
    struct message **slot = &ring[serial % MESSAGES];
    if (serial >= MESSAGES)
        check_message(*slot, serial - MESSAGES);

    const uint64_t began = nanoseconds();
    heap_free(*slot);
    struct message *message = must(heap_alloc_data(size));
    heap_store(*slot, message);
    const uint64_t elapsed = nanoseconds() - began;

    message->serial = serial;
    message->size = size;
    memset(message->body, (unsigned char)serial, size - sizeof(*message));
    return elapsed;
}

static int longest_first(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a < b) - (a > b);
}

/* `call-N` is the Nth longest. */
static void report_calls(uint64_t *times, size_t count)
{
    qsort(times, count, sizeof(*times), longest_first);
    report("longest", times[0]);
    report("99.999%", times[count / 100000]);
    for (size_t rank = 1; rank <= count; rank += rank / 4 + 1) {
        char name[32];
        (void)snprintf(name, sizeof(name), "call-%zu", rank);
        report(name, times[rank - 1]);
    }
}

void run_ring_default(void)
{
    const size_t calls = scaled(CALLS);
    uint64_t *times = scratch(calls * sizeof(*times));
    open_heap_for(peak_live((uint32_t)(WARM_UP + calls)));
    struct message **ring = must(heap_alloc_guarded(MESSAGES));
    uint64_t random = options.seed;
    uint32_t serial = 0;
    while (serial < WARM_UP)
        replace(ring, serial++, next_size(&random));

    measure_begin();
    for (size_t i = 0; i < calls; i++)
        times[i] = replace(ring, serial++, next_size(&random));
    measure_end(calls);
    report_calls(times, calls);
}

void run_ring(void)
{
    options.short_pauses = true;
    run_ring_default();
}
