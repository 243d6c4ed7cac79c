/* Passes with the C library's own malloc, and with Lull's under each policy. */
#define _GNU_SOURCE
#include "../support/tap.h"
#include <errno.h>
#include <malloc.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

static volatile size_t too_much = SIZE_MAX / 2;
static char *early;

__attribute__((constructor)) static void allocate_early(void)
{
    early = strdup("early");
}

static bool is_filled(const unsigned char *bytes, size_t size, unsigned char value)
{
    while (size && bytes[size - 1] == value)
        size--;
    return !size;
}

static void malloc_works_before_main(void)
{
    CHECK(early && !strcmp(early, "early"));
    free(early);
    free(NULL);
}

static void blocks_are_aligned_and_usable_to_their_end(void)
{
    unsigned char *blocks[64];
    for (size_t i = 0; i < 64; i++) {
        blocks[i] = malloc(1 + 7 * i);
        CHECK(blocks[i] && (uintptr_t)blocks[i] % _Alignof(max_align_t) == 0);
        CHECK(malloc_usable_size(blocks[i]) >= 1 + 7 * i);
        memset(blocks[i], (int)i, malloc_usable_size(blocks[i]));
    }
    for (size_t i = 0; i < 64; i++) {
        CHECK(is_filled(blocks[i], malloc_usable_size(blocks[i]), (unsigned char)i));
        free(blocks[i]);
    }
}

static void calloc_zeroes_memory_that_was_used(void)
{
    for (size_t i = 0; i < 2000; i++) {
        unsigned char *block = calloc(25, 40);
        CHECK(block && is_filled(block, 1000, 0));
        memset(block, 0xff, 1000);
        free(block);
    }
}

static void realloc_keeps_the_contents_even_when_it_fails(void)
{
    unsigned char *block = NULL;
    size_t size = 0;
    for (size_t i = 0; i < 300; i++) {
        size_t wanted = 1 + i * 7919 % 3000;
        unsigned char *moved = realloc(block, wanted);
        if (!moved)
            abort();
        CHECK(is_filled(moved, size < wanted ? size : wanted, (unsigned char)(i - 1)));
        block = memset(moved, (int)i, size = wanted);
    }
    errno = 0;
    unsigned char *refused = realloc(block, too_much);
    if (refused)
        abort();
    CHECK(errno == ENOMEM && is_filled(block, size, 299 % 256));
    free(block);
}

static void expect_no_memory(void *block)
{
    CHECK(!block && errno == ENOMEM);
    free(block);
    errno = 0;
}

static void failure_sets_errno(void)
{
    errno = 0;
    expect_no_memory(malloc(too_much));
    expect_no_memory(malloc(2 * too_much));
    expect_no_memory(calloc(too_much + 2, 2));
    expect_no_memory(reallocarray(NULL, too_much + 2, 2));
}

static void expect_aligned(void *block, size_t alignment)
{
    CHECK(block && (uintptr_t)block % alignment == 0 && malloc_usable_size(block) >= alignment);
    free(block);
}

static void alignment_is_honoured(void)
{
    void *block = NULL;
    for (size_t alignment = sizeof(void *); alignment <= 4096; alignment *= 2) {
        expect_aligned(memalign(alignment, alignment), alignment);
        expect_aligned(aligned_alloc(alignment, alignment), alignment);
        CHECK(posix_memalign(&block, alignment, alignment) == 0);
        expect_aligned(block, alignment);
    }
    expect_aligned(valloc(4096), 4096);
    expect_aligned(pvalloc(1), 4096);
    CHECK(posix_memalign(&block, 24, 8) == EINVAL && posix_memalign(&block, 2, 8) == EINVAL);
    CHECK(posix_memalign(&block, 16, too_much) == ENOMEM);
}

static void the_c_library_allocates_from_the_same_heap(void)
{
    size_t before = mallinfo().uordblks;
    char *text = NULL;
    CHECK(asprintf(&text, "%3000s", "x") == 3000 && malloc_usable_size(text) > 3000);
    CHECK(mallinfo().uordblks != before && mallinfo().uordblks <= mallinfo().arena);
    free(text);
}

static void a_full_heap_recovers(void)
{
    static void *blocks[256];
    for (int round = 0; round < 3; round++) {
        size_t count = 0;
        while (count < 256 && (blocks[count] = malloc(2000)))
            count++;
        CHECK(count > 80 && count < 256);
        while (count--) {
            free(blocks[count]);
            blocks[count] = NULL;
        }
    }
}

static void a_block_shrinks_in_place_although_the_heap_is_full(void)
{
    unsigned char *volatile block = memset(malloc(4000), 7, 4000);
    void **list = NULL;
    for (size_t size = 1024; size >= sizeof *list; size /= 4) {
        for (void **link; (link = malloc(size)); list = link)
            *link = list;
    }
    unsigned char *shrunk = realloc(block, 1000);
    CHECK(shrunk == block && is_filled(shrunk, 1000, 7));
    for (void **next; list; list = next) {
        next = *list;
        free(memset(list, 0, sizeof *list));
    }
    free(shrunk);
}

static void a_block_that_grows_by_small_steps_seldom_moves(void)
{
    unsigned char *block = NULL;
    size_t moves = 0;
    for (size_t size = 100; size <= 30000; size += 100) {
        uintptr_t before = (uintptr_t)block;
        if (!(block = realloc(block, size)))
            abort();
        moves += (uintptr_t)block != before;
        memset(block + size - 100, 7, 100);
    }
    CHECK(moves <= 20 && is_filled(block, 30000, 7));
    free(block);
}

int main(void)
{
    RUN(malloc_works_before_main);
    RUN(blocks_are_aligned_and_usable_to_their_end);
    RUN(calloc_zeroes_memory_that_was_used);
    RUN(realloc_keeps_the_contents_even_when_it_fails);
    RUN(failure_sets_errno);
    RUN(alignment_is_honoured);
    RUN(the_c_library_allocates_from_the_same_heap);
    RUN(a_block_that_grows_by_small_steps_seldom_moves);
    RUN(a_full_heap_recovers);
    RUN(a_block_shrinks_in_place_although_the_heap_is_full);
    return finish_tests();
}
