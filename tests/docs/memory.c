#include "manual.h"
#include <lull/bank.h>
#include <lull/heap.h>
#include <lull/nowait.h>
#include <lull/port.h>
#include <lull/roots.h>

static bool is_inside(const void *address, const char *ram, size_t size)
{
    return (uintptr_t)address - (uintptr_t)ram < size;
}

static void banks(void)
{
    static _Alignas(16) char sram[64 << 10], psram[1 << 20], dma_ram[32 << 10];
#include "memory/banks-1.inc"
    CHECK(is_inside(lull_heap_alloc_data(dma, 4096, 0), dma_ram, sizeof dma_ram));
    CHECK(is_inside(lull_alloc(100), sram, sizeof sram));
    CHECK(is_inside(lull_alloc_data(256 << 10), psram, sizeof psram));
}

static bool table_lock;
#define spin_lock_irqsave(lock) (*(lock) = true)
#define spin_unlock_irqrestore(lock) (*(lock) = false)

void lull_port_hold(enum lull_hold whom)
{
    (void)whom;
    CHECK(!table_lock);
}

static void calls_that_never_wait(void)
{
    start_on_fresh_ram();
#include "memory/calls-that-never-wait-1.inc"
#include "memory/calls-that-never-wait-2.inc"
    CHECK_OK(lull_free_pages(page, 1));
}

static uintptr_t gains[64];

static void pin_by_a_number(void)
{
    gains[7] = (uintptr_t)lull_alloc_data(256 << 10) + 1000;
}

static void numbers_that_look_like_addresses(void)
{
    start_on_fresh_ram();
    play(pin_by_a_number);
    play(lull_collect);
    CHECK(stats_now().used >= 256 << 10);
#include "memory/numbers-that-look-like-addresses-1.inc"
    lull_collect();
    CHECK(stats_now().used < 256 << 10);
}

int main(void)
{
    play(banks);
    play(calls_that_never_wait);
    numbers_that_look_like_addresses();
    return 0;
}
