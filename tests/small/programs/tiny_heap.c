/* A program as a user writes it, on the default port: a ring of short messages is renewed for ever
 * in a pool of a kilobyte or two. */
#include <lull.h>
#include <stdio.h>
#include <string.h>

enum {
    MESSAGES = 20000,
    RING = 8
};

static void *pool[4096 / sizeof(void *)];
static unsigned char *ring[RING];

static size_t length_of(unsigned serial)
{
    return 8 + serial * 7 % 24;
}

static bool is_whole(unsigned serial)
{
    const unsigned char *message = ring[serial % RING];
    return lull_base(message) == message && message[length_of(serial) - 1] == serial % 256;
}

static bool serves(size_t size)
{
    memset(ring, 0, sizeof ring);
    unsigned serial = 0;
    if (lull_init(pool, size, NULL) == LULL_OK) {
        for (; serial < MESSAGES; serial++) {
            unsigned char *message = lull_alloc(length_of(serial));
            if (!message || (serial >= RING && !is_whole(serial - RING)))
                break;
            ring[serial % RING] = memset(message, (int)(serial % 256), length_of(serial));
        }
    }
    printf("%zu bytes: %u messages, %s\n", size, serial, lull_status_name(lull_take_error()));
    lull_shutdown();
    return serial == MESSAGES;
}

int main(void)
{
    bool ok = true;
    for (size_t size = 1024; size <= sizeof pool; size += 512)
        ok &= serves(size);
    return !ok;
}
