/* malloc under each lull_malloc_policy. Its blocks are conservative objects, since nothing says
 * where their pointers lie. */
#include "../../api/control.h"
#include "../../base/print.h"
#include "../../plan/incremental/cycle.h"
#include "../../sync/context.h"
#include "label.h"
#include <lull/malloc.h>

static struct extension extension;
static const struct extension_ops malloc_ops = {.name = "malloc", .traits = TRAIT_UNBARRIERED};

__attribute__((weak)) enum lull_malloc_policy lull_malloc_policy(void)
{
    return LULL_FREE_FREES;
}

/* Panics on failure, as NULL would pass a badly linked program off as a full heap. */
static void begin_serving(void)
{
    lull_status status = is_started() ? LULL_OK : lull_malloc_start();
    if (status != LULL_OK) {
        lull_log("lull: %s from lull_malloc_start\n", lull_status_name(status));
        lull_port_panic("malloc cannot start Lull; is lull-picolibc.ld or lull.ld linked?");
    }
    if (lull_check_thread() != LULL_OK)
        return;
    lull_lock();
    if (!is_extended_by(&extension)) {
        if (lull_malloc_policy() == LULL_REPORT_LEAKS)
            cycle_inhibit();
        lull_extend_unbarriered(&extension, &malloc_ops);
    }
    lull_unlock();
}

static void *allocate_block(size_t size, size_t alignment)
{
    alignment = max_of(alignment, _Alignof(max_align_t));
    return alignment > GRANULE_BYTES ? lull_heap_alloc(NULL, size, alignment) : lull_alloc(size);
}

void *lull_malloc_for(const void *caller, size_t size, size_t alignment)
{
    if (UNLIKELY(!is_extended_by(&extension)))
        begin_serving();
    if (!is_power_of_two(alignment))
        return fail(LULL_BAD_ALIGNMENT);
    if (lull_malloc_policy() != LULL_REPORT_LEAKS)
        return allocate_block(size, alignment);

    size_t padded = round_up(size, sizeof(word)) + sizeof(struct label);
    void *block = padded > size ? allocate_block(padded, alignment) : fail(LULL_TOO_LARGE);
    if (block) {
        struct label *label = label_of(block, lull_size(block));
        label->size = size;
        label->caller = (word)caller;
        label->check = label_check(label);
    }
    return block;
}

size_t lull_malloc_size(const void *block)
{
    size_t usable = block ? lull_size(block) : 0;
    if (lull_malloc_policy() != LULL_REPORT_LEAKS || usable < sizeof(struct label))
        return usable;
    return (word)label_of(block, usable) - (word)block;
}

void lull_malloc_release(void *block)
{
    if (lull_malloc_policy() != LULL_FREE_IGNORED)
        lull_free(block);
}

/* lull_realloc serves only for shrinking: when it moves an object it frees the old one, and keeps
 * neither a label nor any extra alignment. */
void *lull_malloc_resize(const void *caller, void *block, size_t size)
{
    if (block && lull_base(block) != block)
        return fail(LULL_BAD_ARGUMENT);
    size_t usable = lull_malloc_size(block);
    if (block && size <= usable && lull_malloc_policy() == LULL_FREE_FREES)
        return lull_realloc(block, size);
    if (block && size <= usable && size >= usable / 2 && lull_malloc_policy() == LULL_FREE_IGNORED)
        return block;

    void *moved = lull_malloc_for(caller, size, 0);
    if (moved) {
        copy_bytes(moved, block, min_of(size, usable));
        lull_malloc_release(block);
    }
    return moved;
}
