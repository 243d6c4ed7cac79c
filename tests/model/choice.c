#include "model.h"

static uint64_t state;
static const uint8_t *next_byte;
static size_t bytes_left;

void choose_by_seed(uint64_t seed)
{
    state = seed * 0xD1342543DE82EF95U;
    bytes_left = 0;
}

void choose_by_bytes(const uint8_t *bytes, size_t count)
{
    next_byte = bytes;
    bytes_left = count;
}

bool bytes_remain(void)
{
    return bytes_left;
}

static size_t read_choice(size_t below)
{
    size_t value = 0;
    for (size_t range = below - 1; range && bytes_left; range >>= 8, bytes_left--)
        value = value << 8 | *next_byte++;
    return value % below;
}

size_t choose(size_t below)
{
    if (bytes_left)
        return read_choice(below);
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)((state >> 32) * below >> 32);
}

size_t choose_scaled(size_t most)
{
    size_t bits = 64 - (size_t)__builtin_clzll(most | 1);
    return choose((most >> choose(bits)) + 1);
}
