/* What the plugin makes of memcpy and memmove. */
#include "../base/atomic.h"
#include <lull.h>
#include <lull/plugin.h>

typedef void *copier(void *to, const void *from, size_t size);

/* Enough while nothing moves, and no pointer's only copy lies in what is being written. */
static void copy_then_shade(char *to, const char *from, size_t size, copier *plain)
{
    plain(to, from, size);
    if (LULL_BARRIER_ON())
        lull_stored_bytes(to, size, from);
}

/* Each word gets its barrier before the next is touched, and is in a register until then. */
static void copy_words(char *to, const char *from, size_t count, bool backwards)
{
    const word step = backwards ? -sizeof(word) : sizeof(word);
    for (word at = backwards ? (count - 1) * sizeof(word) : 0; count--; at += step) {
        volatile any_word *slot = (any_word *)(to + at);
        word value = read_conservatively((const any_word *)(from + at));
        LULL_PUBLISH(slot, value);
        if (LULL_BARRIER_ON())
            lull_stored_word(slot, value);
    }
}

NOINLINE static void copy_in_step(char *to, const char *from, size_t size, copier *plain)
{
    const void *volatile in_sight[2]; /* an initialiser may become a memcpy */
    in_sight[0] = to;
    in_sight[1] = from;
    const size_t head = -(word)to % sizeof(word);
    const size_t words = (size - head) / sizeof(word);
    const size_t tail = head + words * sizeof(word);
    const bool backwards = (word)to - (word)from < size;

    if (backwards ? tail != size : head)
        copy_then_shade(to + (backwards ? tail : 0), from + (backwards ? tail : 0),
                        backwards ? size - tail : head, plain);
    copy_words(to + head, from + head, words, backwards);
    if (backwards ? head : tail != size)
        copy_then_shade(to + (backwards ? 0 : tail), from + (backwards ? 0 : tail),
                        backwards ? head : size - tail, plain);
    (void)in_sight[0];
}

/* Only between places of one alignment can a pointer pass from one aligned word to another. */
void lull_copy_by(void *to, const void *from, size_t size, copier *plain)
{
    const word distance = (word)to - (word)from;
    if (distance % sizeof(word) == 0 && size >= sizeof(word) &&
        (LULL_BARRIER_ON() || distance < size || -distance < size))
        copy_in_step(to, from, size, plain);
    else
        copy_then_shade(to, from, size, plain);
}
