/* The interface of the Boehm-Demers-Weiser collector, on Lull. Each name means what it does there;
 * docs/integrating.md lists the differences. What is not declared here does not link.
 *
 * Any of them may wait for Lull's lock. */
#ifndef LULL_GC_H
#define LULL_GC_H

#if !defined(GC_THREADS) && \
    (defined(GC_PTHREADS) || defined(GC_LINUX_THREADS) || defined(GC_WIN32_THREADS))
#define GC_THREADS
#endif
#ifdef GC_DEBUG
#error "lull-gc has no GC_DEBUG; link Lull's debug build instead"
#endif
#if defined(GC_FIND_LEAK) || defined(GC_INITIAL_HEAP_SIZE) || defined(GC_MAXIMUM_HEAP_SIZE) || \
    defined(GC_DONT_EXPAND) || defined(GC_FREE_SPACE_DIVISOR) || defined(GC_TIME_LIMIT)
#error "lull-gc takes no settings from macros; call GC_expand_hp or GC_set_max_heap_size"
#endif

#include <lull/internal/compiler.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uintptr_t GC_word;
typedef intptr_t GC_signed_word;
typedef void *GC_PTR;

#define GC_CALLBACK
#define GC_SUCCESS 0
#define GC_DUPLICATE 1
#define GC_NO_MEMORY 2

/* In a Linux process this maps a heap. Anywhere else, call lull_init first. */
void GC_init(void);
int GC_is_init_called(void);
#define GC_INIT() GC_init()

/* Atomic objects are neither scanned nor zeroed. Uncollectable ones last until GC_free. */
void *GC_malloc(size_t size);
void *GC_malloc_atomic(size_t size);
void *GC_malloc_uncollectable(size_t size);
void *GC_malloc_atomic_uncollectable(size_t size);
void *GC_malloc_ignore_off_page(size_t size);
void *GC_malloc_atomic_ignore_off_page(size_t size);
void *GC_memalign(size_t alignment, size_t size);
int GC_posix_memalign(void **result, size_t alignment, size_t size);
char *GC_strdup(const char *text);
char *GC_strndup(const char *text, size_t most);
void *GC_realloc(void *object, size_t size);
void GC_free(void *object);

#define GC_MALLOC(size) GC_malloc(size)
#define GC_MALLOC_ATOMIC(size) GC_malloc_atomic(size)
#define GC_MALLOC_UNCOLLECTABLE(size) GC_malloc_uncollectable(size)
#define GC_MALLOC_ATOMIC_UNCOLLECTABLE(size) GC_malloc_atomic_uncollectable(size)
#define GC_MALLOC_IGNORE_OFF_PAGE(size) GC_malloc_ignore_off_page(size)
#define GC_MALLOC_ATOMIC_IGNORE_OFF_PAGE(size) GC_malloc_atomic_ignore_off_page(size)
#define GC_STRDUP(text) GC_strdup(text)
#define GC_STRNDUP(text, most) GC_strndup(text, most)
#define GC_REALLOC(object, size) GC_realloc(object, size)
#define GC_FREE(object) GC_free(object)
#define GC_NEW(type) ((type *)GC_malloc(sizeof(type)))
#define GC_NEW_ATOMIC(type) ((type *)GC_malloc_atomic(sizeof(type)))
#define GC_NEW_UNCOLLECTABLE(type) ((type *)GC_malloc_uncollectable(sizeof(type)))

void *GC_base(void *address);
size_t GC_size(const void *object);
int GC_is_heap_ptr(const void *address);
int GC_get_all_interior_pointers(void);

/* What an allocation returns when the heap is full and cannot grow. */
typedef void *(*GC_oom_func)(size_t size);
void GC_set_oom_fn(GC_oom_func function);
GC_oom_func GC_get_oom_fn(void);

/* Removing takes away the ranges that lie wholly inside the one given. */
void GC_add_roots(void *start, void *end);
void GC_remove_roots(void *start, void *end);

void GC_gcollect(void);
void GC_disable(void);
void GC_enable(void);
int GC_is_disabled(void);

/* GC_collect_a_little returns 0 when there is no more to do. */
void GC_enable_incremental(void);
int GC_is_incremental_mode(void);
void GC_start_incremental_collection(void);
int GC_collect_a_little(void);

/* Sizes are in bytes. GC_expand_hp returns 0 if it fails. */
int GC_expand_hp(size_t size);
void GC_set_max_heap_size(GC_word size);
size_t GC_get_heap_size(void);
size_t GC_get_free_bytes(void);
size_t GC_get_unmapped_bytes(void);
size_t GC_get_memory_use(void);
size_t GC_get_bytes_since_gc(void);
size_t GC_get_total_bytes(void);
GC_word GC_get_gc_no(void);
void GC_get_heap_usage_safe(GC_word *heap_size, GC_word *free_bytes, GC_word *unmapped_bytes,
                            GC_word *bytes_since_gc, GC_word *total_bytes);

/* An object is finalized only once no other that waits for finalization points to it, so never in
 * a cycle. The second form disregards its pointers to itself, and the third imposes no order on
 * what it points to. All that a finalizer can reach is intact, and it may keep any of it. */
typedef void (*GC_finalization_proc)(void *object, void *data);
void GC_register_finalizer(void *object, GC_finalization_proc function, void *data,
                           GC_finalization_proc *old_function, void **old_data);
void GC_register_finalizer_ignore_self(void *object, GC_finalization_proc function, void *data,
                                       GC_finalization_proc *old_function, void **old_data);
void GC_register_finalizer_no_order(void *object, GC_finalization_proc function, void *data,
                                    GC_finalization_proc *old_function, void **old_data);
#define GC_REGISTER_FINALIZER GC_register_finalizer
#define GC_REGISTER_FINALIZER_IGNORE_SELF GC_register_finalizer_ignore_self
#define GC_REGISTER_FINALIZER_NO_ORDER GC_register_finalizer_no_order

/* Finalizers run inside allocations and collections, unless they are to run on demand. */
typedef void (*GC_finalizer_notifier_proc)(void);
void GC_set_finalize_on_demand(int wanted);
int GC_get_finalize_on_demand(void);
void GC_set_finalizer_notifier(GC_finalizer_notifier_proc function);
int GC_should_invoke_finalizers(void);
int GC_invoke_finalizers(void);

/* `*link` is cleared when `object` becomes unreachable; a long link, only when no finalizer can
 * reach it either. Unregistering returns 0 if the link was not registered. */
int GC_general_register_disappearing_link(void **link, const void *object);
int GC_register_disappearing_link(void **link);
int GC_unregister_disappearing_link(void **link);
int GC_register_long_link(void **link, const void *object);
int GC_unregister_long_link(void **link);
#define GC_GENERAL_REGISTER_DISAPPEARING_LINK GC_general_register_disappearing_link
#define GC_REGISTER_LONG_LINK GC_register_long_link

/* Reveal a pointer inside GC_call_with_alloc_lock if another thread may collect. */
typedef GC_word GC_hidden_pointer;
#define GC_HIDE_POINTER(pointer) (~(GC_hidden_pointer)(pointer))
#define GC_REVEAL_POINTER(hidden) ((void *)GC_HIDE_POINTER(hidden))
#ifdef I_HIDE_POINTERS
#define HIDE_POINTER GC_HIDE_POINTER
#define REVEAL_POINTER GC_REVEAL_POINTER
#endif
typedef void *(*GC_fn_type)(void *data);
void *GC_call_with_alloc_lock(GC_fn_type function, void *data);

#define GC_reachable_here(pointer) __asm__ __volatile__("" : : "X"(pointer) : "memory")

#ifdef __cplusplus
}
#endif

#ifdef GC_THREADS
#include <gc/gc_pthread_redirects.h>
#endif
#endif
