/* The malloc family. An atomic object is pointer-free. */
#include "../../api/realloc.h"
#include "../../sync/context.h"
#include "../../trace/barrier.h"
#include "../../trace/extension.h"
#include "../../trace/object.h"
#include "boehm.h"

enum {
    MOST_ALIGNMENT = 4096,

    /* The same on Linux, and in picolibc and newlib. */
    POSIX_ENOMEM = 12,
    POSIX_EINVAL = 22
};

static void *give_up(size_t size)
{
    (void)size;
    return NULL;
}

static SHARED GC_oom_func on_failure = give_up;

void GC_set_oom_fn(GC_oom_func function)
{
    on_failure = function;
}

GC_oom_func GC_get_oom_fn(void)
{
    return on_failure;
}

/* Panics for an unregistered thread, as NULL would pass that mistake off as a full heap. */
static inline void *failed(size_t size)
{
    refuse_under_lock();
    lull_status why = reported_error();
    if (!cpu_has_joined() || why == LULL_BAD_STACK ||
        (why == LULL_WRONG_CONTEXT && !is_reentered()))
        lull_port_panic("a thread that is not registered called gc.h; define GC_THREADS, and "
                        "include gc.h where threads are created");
    return (*on_failure)(size);
}

static inline void before_allocating(void)
{
    if (UNLIKELY(!is_extended_by(&lull_gc.extension)))
        GC_init();
    if (UNLIKELY(lull_gc.deferred_work))
        lull_gc_do_deferred_work();
}

void *GC_malloc(size_t size)
{
    before_allocating();
    void *object = lull_alloc(size);
    return object ? object : failed(size);
}

void *GC_malloc_atomic(size_t size)
{
    before_allocating();
    void *object = lull_alloc_data(size);
    return object ? object : failed(size);
}

static void *allocate_kept(void *(*allocate)(size_t size), size_t size)
{
    before_allocating();
    void *object = allocate(size);
    return object ? object : failed(size);
}

void *GC_malloc_uncollectable(size_t size)
{
    return allocate_kept(lull_alloc_uncollectable, size);
}

void *GC_malloc_atomic_uncollectable(size_t size)
{
    return allocate_kept(lull_alloc_uncollectable_data, size);
}

void *GC_malloc_ignore_off_page(size_t size)
{
    return GC_malloc(size);
}

void *GC_malloc_atomic_ignore_off_page(size_t size)
{
    return GC_malloc_atomic(size);
}

void *GC_memalign(size_t alignment, size_t size)
{
    before_allocating();
    void *object =
        alignment <= MOST_ALIGNMENT ? lull_heap_alloc(NULL, never_tight(size), alignment) : NULL;
    return object ? object : failed(size);
}

int GC_posix_memalign(void **result, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || !is_power_of_two(alignment))
        return POSIX_EINVAL;
    void *object = GC_memalign(alignment, size);
    if (!object)
        return POSIX_ENOMEM;
    *result = object;
    return 0;
}

/* The volatile accesses keep the loops from becoming calls to libc. */
char *GC_strndup(const char *text, size_t most)
{
    const volatile char *from = text;
    size_t length = 0;
    while (length < most && from[length])
        length++;
    char *copy = GC_malloc_atomic(length + 1);
    if (!copy)
        return NULL;
    for (size_t i = 0; i < length; i++)
        copy[i] = from[i];
    copy[length] = '\0';
    return copy;
}

char *GC_strdup(const char *text)
{
    return text ? GC_strndup(text, SIZE_MAX) : NULL;
}

void GC_free(void *object)
{
    if (!object)
        return;
    if (lull_gc.move_finalizer)
        (*lull_gc.move_finalizer)(object, NULL);
    lull_free(object);
}

void *GC_realloc(void *object, size_t size)
{
    if (!object)
        return GC_malloc(size);
    if (!size) {
        GC_free(object);
        return NULL;
    }
    before_allocating();
    if (lull_base(object) != object)
        lull_port_panic("GC_realloc was given what is not the start of an object");
    void *volatile old = object;
    void *moved = lull_resize_or_copy(object, never_tight(size));
    if (!moved) {
        size_t usable = lull_size(old);
        if (!(moved = failed(size))) /* the program's function may have a block of its own */
            return NULL;
        copy_bytes(moved, old, usable);
        lull_scan_again(moved);
    }
    if (moved != old) {
        if (lull_gc.move_finalizer)
            (*lull_gc.move_finalizer)(old, moved);
        GC_free(old);
    }
    return moved;
}

void *GC_base(void *address)
{
    return is_started() ? lull_base(address) : NULL;
}

size_t GC_size(const void *object)
{
    return lull_size(object);
}

int GC_is_heap_ptr(const void *address)
{
    return is_started() && lull_bank_around(address);
}

int GC_get_all_interior_pointers(void)
{
    return 1;
}
