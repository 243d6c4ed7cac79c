/* A call needs more stack than the script allows. The command line chooses the case. */
#include "firmware.h"
#include <stdlib.h>
#include <string.h>

extern char heap_start[] __asm__("__heap_start");
extern char heap_end[] __asm__("__heap_end");

static const char *awaited = "no panic";

void lull_port_panic(const char *message)
{
    check(!strcmp(message, awaited), message);
    _Exit(finish());
}

/* Writes the stack down to that many bytes below its limit. */
static NOINLINE void overflow_by(size_t bytes, void (*down_there)(void))
{
    size_t size = (size_t)((char *)__builtin_frame_address(0) - heap_end) + bytes;
    volatile char *line = __builtin_alloca(size);
    for (size_t i = 0; i < size; i++)
        line[i] = ' ';
    if (down_there)
        down_there();
    line[0] = 0;
}

static void overflow_to_panic(size_t bytes)
{
    overflow_by(bytes, NULL);
    awaited = "stack overflow";
}

static size_t heap_size(void)
{
    return (size_t)(heap_end - heap_start);
}

#ifdef OVER_LULL
static NOINLINE size_t exhaust_heap(void)
{
    static void *volatile blocks;
    size_t total = 0;
    for (void **block; (block = malloc(4000)); total += 4000) {
        *block = blocks;
        blocks = block;
    }
    return total;
}

static void collect_down_there(void)
{
    void *volatile slot;
    check(is_root(&slot), "collection_works_there");
}

static void run(const char *name)
{
    static const char expected[200] = "settings";
    char *volatile settings = memcpy(malloc(sizeof expected), expected, sizeof expected);
    if (!strcmp(name, "spared")) {
        overflow_by(1024, collect_down_there);
        check(!memcmp(settings, expected, sizeof expected), "the_first_block_is_intact");
        exhaust_heap();
        overflow_by(1024, NULL);
        free(settings);
        check(true, "the_stack_keeps_what_it_has_used");
    } else if (!strcmp(name, "full")) {
        check(exhaust_heap() > heap_size() / 100 * 88, "the_heap_gets_what_the_stack_never_used");
        overflow_to_panic(64);
        free(settings);
    } else {
        overflow_to_panic(heap_size() / 8);
        if (!strcmp(name, "malloc"))
            settings = malloc(1);
        else if (!strcmp(name, "free"))
            free(settings);
        else
            lull_collect();
    }
}
#else
static void run(const char *name)
{
    static uintptr_t pool[256];
    check(lull_init(heap_start, heap_size(), NULL) == LULL_OK, "starts");
    if (!strcmp(name, "moved") || !strcmp(name, "bank")) {
        lull_shutdown();
        lull_init(pool, sizeof pool, NULL);
        overflow_by(64, NULL);
        lull_collect();
        check(true, "ram_that_was_given_back_is_not_guarded");
        if (!strcmp(name, "moved"))
            return;
#ifndef LULL_SMALL
        lull_add_memory(heap_start, heap_size());
#endif
    }
    void *object = lull_alloc(200);
    overflow_to_panic(64);
    if (!strcmp(name, "alloc"))
        lull_alloc(20000);
    else if (!strcmp(name, "free"))
        lull_free(object);
    else
        lull_collect();
}
#endif

int main(int count, char **words)
{
    run(words[count - 1]);
    if (strcmp(awaited, "no panic") != 0)
        check(false, "the_overflow_is_noticed");
    return finish();
}
