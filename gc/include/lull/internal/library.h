/* Not for programs: what the plugin's code calls where it meets code that has no barrier, such as
 * the C library. See plugin/barrier/library.cpp. */
#ifndef LULL_INTERNAL_LIBRARY_H
#define LULL_INTERNAL_LIBRARY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such code may write pointers into up to `size` bytes from `start`, as far as the object or
 * variable there goes: during a call of this thread's, or at any time. Anywhere, as are the next
 * three. */
void lull_lend(const void *start, size_t size);
void lull_lend_for_good(const void *start, size_t size);

/* It has allocated this block for the program, and will write to it no more. */
void lull_adopt(const void *block);

/* It has stored this pointer somewhere; or filled so many items, if that is positive. */
void lull_library_kept(const void *pointer);
void lull_library_filled(const void *start, ptrdiff_t count, size_t size);

/* In place of the C library's functions that move the caller's pointers about. */
typedef int lull_order(const void *left, const void *right);
void lull_qsort(void *base, size_t count, size_t size, lull_order *order);
void lull_qsort_r(void *base, size_t count, size_t size,
                  int (*order)(const void *left, const void *right, void *arg), void *arg);
void lull_bsd_qsort_r(void *base, size_t count, size_t size, void *arg,
                      int (*order)(void *arg, const void *left, const void *right));
void *lull_lsearch(const void *key, void *base, size_t *count, size_t size, lull_order *order);
void lull_insque(void *element, void *previous);
void lull_remque(void *element);

/* The malloc layer's functions for the program's own blocks. The usual names are then left to the
 * code that has no barrier. The last three are those of <lull/malloc.h>. */
void *lull_own_malloc(size_t size);
void *lull_own_calloc(size_t count, size_t size);
void *lull_own_realloc(void *block, size_t size);
void *lull_own_malloc_quickly(size_t size, const void *caller);
void *lull_own_malloc_for(const void *caller, size_t size, size_t alignment);
void *lull_own_malloc_resize(const void *caller, void *block, size_t size);
void lull_own_malloc_release(void *block);

/* Before marking ends, looks at all that such code may have written. Needs the lock. */
void lull_last_pause(void);

/* The plugin lists the larger variables of the files that it compiles, since only code with the
 * barrier writes to those. Linkers sort the list by address, though not without fail. */
struct lull_listed_static {
    uintptr_t offset; /* from this entry */
    size_t size;
};

/* These two are in ports/. The second gives the first address of a range of roots that the last
 * pause needs to see, or `end`. */
size_t lull_port_listed_statics(const struct lull_listed_static **first);
uintptr_t lull_port_skip_guarded(uintptr_t start, uintptr_t end);

#ifdef __cplusplus
}
#endif

#endif
