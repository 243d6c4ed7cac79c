/* For programs whose barriers the plugin for clang inserts; see docs/plugin.md. Such a program need
 * not include this. The plugin defines the macro LULL_PLUGIN.
 *
 * None of these calls waits for Lull's lock. */
#ifndef LULL_PLUGIN_H
#define LULL_PLUGIN_H

#include <lull/internal/compiler.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Before a function: it gets no barrier, as start-up code and a handler that the mask does not stop
 * must not. What it calls is not exempt, unless that is always_inline. For a whole file, define the
 * macro LULL_NO_BARRIER_IN_FILE. */
#ifdef __clang__
#define LULL_NO_BARRIER __attribute__((annotate("lull_no_barrier")))
#else
#define LULL_NO_BARRIER
#endif

/* The barrier for a store that has been made, by assembly or in an exempt function. Any value may
 * be given, and nothing is written. Thread or handler; constant time. */
void lull_stored(const volatile void *slot, uintptr_t value);

/* The same for each aligned word that a range touches, which is read back. Until it returns, the
 * objects must be reachable in some other way, and must not move; `source` is kept in sight for
 * that, and may be anything. Linear in the size. */
void lull_stored_bytes(const volatile void *to, size_t size, const volatile void *source);

/* memcpy or memmove, as `plain` is, with the barrier and for any alignment. Linear in the size. */
void lull_copy_by(void *to, const void *from, size_t size,
                  void *(*plain)(void *, const void *, size_t));

/* For inserted code alone, which has seen the barrier on: a part of a word; one word; two; any
 * number, of which there is a copy on the stack; and a range that may be a device's register. */
void lull_stored_piece(const volatile void *to, const volatile void *source);
void lull_stored_word(const volatile void *slot, uintptr_t value);
void lull_stored_pair(const volatile void *slot, uintptr_t first, uintptr_t second);
void lull_stored_words(const volatile void *slot, const void *copy, size_t size);
void lull_stored_volatile(const volatile void *to, size_t size, const volatile void *source);

#ifdef __cplusplus
}
#endif
#endif
