/* malloc under each lull_malloc_policy. Its blocks are conservative objects, since nothing says
 * where their pointers lie. */
#include "../../api/alignment.h"
#include "../../api/control.h"
#include "../../api/realloc.h"
#include "../../base/print.h"
#include "../../plan/incremental/accounts.h"
#include "../../plan/incremental/cache.h"
#include "../../sync/context.h"
#include "../../trace/barrier.h"
#include "handlers.h"
#include "label.h"
#include "window.h"
#include <lull/internal/library.h>
#include <lull/internal/start.h>
#include <lull/malloc.h>

static struct extension extension;
static const struct extension_ops malloc_ops = {
    .name = "malloc",
    .rank = RANK_WEAK, /* after a reserve for handlers, which takes constant time */
    .traits = TRAIT_UNBARRIERED,
    .on = {[HOOK_ALLOCATE_IN_HANDLER] = lull_malloc_serve_handler,
           [HOOK_IDLE] = lull_malloc_relieve_handlers}};

__attribute__((weak)) enum lull_malloc_policy lull_malloc_policy(void)
{
    return LULL_FREE_FREES;
}

/* Compilers, and code for arrays that count from 1, keep pointers just before a block. */
static void join_as_malloc(void *unused)
{
    (void)unused;
    if (is_extended_by(&extension))
        return;
    lull_malloc_reset_handlers();
    lull_extend_unbarriered(&extension, &malloc_ops);
    if (lull_malloc_policy() == LULL_REPORT_LEAKS)
        lull_cycle_inhibit();
    else
        lull_set_trait(&extension, TRAIT_BIASED_POINTERS, true);
    if (lull_malloc_policy() == LULL_FREE_FREES)
        lull_set_trait(&extension, TRAIT_MALLOC_FREES, true);
}

/* Panics on failure, as NULL would pass a badly linked program off as a full heap. */
static void begin_serving(void)
{
    lull_status status = is_started() ? LULL_OK : lull_malloc_start();
    if (status != LULL_OK) {
        lull_log("lull: %s from lull_malloc_start\n", lull_status_name(status));
        lull_port_panic("malloc cannot start Lull; is lull-picolibc.ld or lull.ld linked?");
    }
    lull_malloc_with_lock(join_as_malloc, NULL);
}

/* Two granules at least, or every pointer to it would lie just before the next block too. */
static size_t block_size(size_t size)
{
    return never_tight(max_of(size, GRANULE_BYTES + 1 - spare_bytes()));
}

static void *allocate_block(size_t size, size_t alignment)
{
    size = block_size(size);
    alignment = max_of(alignment, _Alignof(max_align_t));
    return alignment > GRANULE_BYTES ? lull_heap_alloc(NULL, size, alignment) : lull_alloc(size);
}

/* Without a window, or with no spare byte, or for the least sizes. */
static void *take_cached_block(size_t size)
{
    size = block_size(size);
    if (size > MOST_CACHED_BYTES || _Alignof(max_align_t) > GRANULE_BYTES ||
        !any_has_trait(TRAIT_MALLOC_FREES))
        return NULL;
    return cache_take(granules_for(size), CONSERVATIVE,
                      lull_port_in_handler() ? VETTED_USER : ANY_USER,
                      size % GRANULE_BYTES == 0 && spare_bytes());
}

__attribute__((flatten, weak)) void *lull_malloc_quickly(size_t size, const void *caller)
{
    void *block = take_from_window(size);
    return LIKELY(block) ? block : lull_malloc_slowly(size, caller);
}

/* 0 if the size overflows. */
static size_t labelled_size(size_t size)
{
    size_t padded = round_up(size, sizeof(word)) + sizeof(struct label);
    return padded > size ? padded : 0;
}

static void *write_label(void *block, const void *caller, size_t size)
{
    if (block) {
        struct label *label = label_of(block, lull_size(block));
        label->size = size;
        label->caller = (word)caller;
        label->check = label_check(label);
    }
    return block;
}

void lull_malloc_prepare(void)
{
    if (UNLIKELY(!is_extended_by(&extension)))
        begin_serving();
    if (!lull_port_in_handler())
        lull_malloc_provide_for_handlers();
}

void *lull_own_malloc_for(const void *caller, size_t size, size_t alignment)
{
    lull_malloc_prepare();
    if (!is_power_of_two(alignment))
        return fail(LULL_BAD_ALIGNMENT);
    void *cached = alignment <= GRANULE_BYTES ? take_cached_block(size) : NULL;
    if (cached)
        return cached;
    if (lull_malloc_policy() != LULL_REPORT_LEAKS)
        return allocate_block(size, alignment);
    if (!labelled_size(size))
        return lull_refuse(LULL_TOO_LARGE);
    return write_label(allocate_block(labelled_size(size), alignment), caller, size);
}

size_t lull_malloc_size(const void *block)
{
    size_t usable = block ? lull_size(block) : 0;
    if (lull_malloc_policy() != LULL_REPORT_LEAKS || usable < sizeof(struct label))
        return usable;
    return (word)label_of(block, usable) - (word)block;
}

NOINLINE static void release_slowly(void *block)
{
    lull_port_check_guard();
    if (!block || lull_malloc_policy() == LULL_FREE_IGNORED ||
        (any_has_trait(TRAIT_MALLOC_FREES) && lull_cache_put(block)))
        return;
    if (is_started() && (!DEBUG_BUILD || lull_port_in_handler() || holds_lock()) &&
        cpu_has_joined())
        lull_malloc_free_soon(block);
    else
        lull_free(block);
}

__attribute__((flatten)) void lull_own_malloc_release(void *block)
{
    if (!cache_put_in_window(block, true))
        release_slowly(block);
}

/* A handler cannot have the lock for long enough to resize in place. */
static void *copy_in_handler(const void *caller, void *block, size_t size)
{
    size_t usable = lull_malloc_size(block);
    if (size <= usable)
        return block;
    void *moved = lull_own_malloc_for(caller, size,
                                      lull_alignment_of(granule_of((word)block)) * GRANULE_BYTES);
    if (moved) {
        copy_bytes(moved, block, usable);
        lull_scan_again(moved);
        lull_own_malloc_release(block);
    }
    return moved;
}

void *lull_own_malloc_resize(const void *caller, void *block, size_t size)
{
    if (!block)
        return lull_own_malloc_for(caller, size, 0);
    if (lull_base(block) != block)
        return fail(LULL_BAD_ARGUMENT);
    if (lull_port_in_handler() || !may_lock())
        return copy_in_handler(caller, block, size);
    if (lull_malloc_policy() == LULL_FREE_FREES)
        return lull_realloc(block, block_size(size));
    if (lull_malloc_policy() == LULL_FREE_IGNORED)
        return lull_resize_or_copy(block, block_size(size));
    if (!labelled_size(size))
        return lull_refuse(LULL_TOO_LARGE);
    return write_label(lull_realloc(block, block_size(labelled_size(size))), caller, size);
}

/* The plugin replaces these, and lull_malloc_quickly; see library.c. */
#define UNLESS_REPLACED(name) __attribute__((weak, alias(#name)))
void *lull_malloc_for(const void *caller, size_t size, size_t alignment)
    UNLESS_REPLACED(lull_own_malloc_for);
void *lull_malloc_resize(const void *caller, void *block, size_t size)
    UNLESS_REPLACED(lull_own_malloc_resize);
void lull_malloc_release(void *block) UNLESS_REPLACED(lull_own_malloc_release);
