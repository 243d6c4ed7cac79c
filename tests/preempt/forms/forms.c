#include "forms.h"

#include <stdbool.h>
#include <stdint.h>

#define FORM(name) void form_##name(void **to, void **from)
#define ANY __attribute__((may_alias))
#define AS(type, place) (*(type *)(place))

typedef uintptr_t ANY word;
typedef char *ANY address;

enum {
    WORD = sizeof(word),
    BOTH = 2 * WORD
};

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);

#define COPY_EACH_AS(type)                     \
    do {                                       \
        AS(type, to + 1) = AS(type, from + 1); \
        AS(type, to + 2) = AS(type, from + 2); \
    } while (0)

FORM(pointer)
{
    COPY_EACH_AS(address);
}

FORM(integer)
{
    COPY_EACH_AS(word);
}

#if UINTPTR_MAX == UINT32_MAX
typedef float ANY real;
typedef uint16_t ANY half;
typedef uint64_t ANY __attribute__((aligned(4))) double_word;
#else
typedef double ANY real;
typedef uint32_t ANY half;
typedef unsigned __int128 ANY __attribute__((aligned(8))) double_word;
#endif

FORM(floating)
{
    COPY_EACH_AS(real);
}

union ANY value {
    real number;
    void *pointer;
    char bytes[WORD];
};

FORM(union)
{
    COPY_EACH_AS(union value);
}

FORM(volatile)
{
    COPY_EACH_AS(volatile word);
}

struct ANY __attribute__((packed)) packed {
    void *pointer;
    word integer;
};

FORM(packed)
{
    AS(struct packed, to + 1).pointer = from[1];
    AS(struct packed, to + 1).integer = (word)from[2];
}

struct ANY pair {
    void *first, *second;
};

FORM(pair)
{
    AS(struct pair, to + 1) = AS(struct pair, from + 1);
}

FORM(double_word)
{
    AS(double_word, to + 1) = AS(double_word, from + 1);
}

FORM(struct)
{
    AS(struct block, to) = AS(struct block, from);
}

FORM(returned_struct)
{
    AS(struct block, to) = get_block((struct block *)from);
}

FORM(passed_struct)
{
    put_block((struct block *)to, AS(struct block, from));
}

typedef word vector __attribute__((vector_size(BOTH), aligned(WORD), may_alias));
typedef short wide_vector __attribute__((vector_size(4 * WORD), aligned(WORD), may_alias));

FORM(vector)
{
    AS(vector, to + 1) = (vector){(word)from[1], (word)from[2]};
}

FORM(wide_vector)
{
    AS(wide_vector, to) = AS(wide_vector, from);
}

FORM(nontemporal)
{
    __builtin_nontemporal_store((word)from[1], (word *)to + 1);
    __builtin_nontemporal_store((word)from[2], (word *)to + 2);
}

/* An optimiser makes vectors of it, or memcpy. */
FORM(loop)
{
    for (size_t i = 0, count = unknown(FORM_WORDS); i < count; i++)
        to[i] = from[i];
}

/* In these three, an optimiser may keep only an address outside `from`. */
FORM(far_index)
{
    const size_t index = unknown(1001);
    to[1] = from[index - 1000];
    unknown(0);
    to[2] = from[index - 999];
}

FORM(from_one)
{
    for (size_t i = unknown(201), last = unknown(202); i <= last; i++) {
        unknown(0);
        to[i - 200] = from[i - 200];
    }
}

FORM(chosen)
{
    void **source = unknown(1) ? from + unknown(500) : to + unknown(500);
    unknown(0);
    to[1] = source[-499];
    to[2] = source[-498];
}

/* It looks like a step in place, but leads into another object. */
FORM(rebased)
{
    AS(word, to + 1) += (word)from[1];
    AS(word, to + 2) |= (word)from[2];
}

FORM(swap)
{
    for (size_t i = 1; i <= 2; i++) {
        void *old = to[i];
        to[i] = from[i];
        from[i] = old;
    }
}

FORM(helper)
{
    put_pointer(to + 1, from[1]);
    put_pointer(to + 2, from[2]);
}

FORM(memcpy)
{
    memcpy(to, from, unknown(sizeof(struct block)));
}

FORM(short_memcpy)
{
    __builtin_memcpy(to + 1, from + 1, BOTH);
}

FORM(ragged_memcpy)
{
    __builtin_memcpy((char *)to + 3, (char *)from + 3, unknown(3 * WORD - 1));
}

static void *(*volatile const copier)(void *, const void *, size_t) = memcpy;

FORM(memcpy_by_address)
{
    copier(to + 1, from + 1, BOTH);
}

FORM(memmove_up)
{
    memmove(to, from + 1, unknown(BOTH));
    memmove(to + 1, to, unknown(BOTH));
    to[0] = NULL;
}

FORM(memmove_down)
{
    __builtin_memmove(from, from + 1, unknown(BOTH));
    from[2] = NULL;
    __builtin_memmove(to + 1, from, unknown(BOTH));
}

FORM(atomic_store)
{
    __atomic_store_n(to + 1, from[1], __ATOMIC_RELAXED);
    __atomic_store_n((word *)to + 2, (word)from[2], __ATOMIC_SEQ_CST);
}

FORM(atomic_exchange)
{
    (void)__atomic_exchange_n(to + 1, from[1], __ATOMIC_RELAXED);
    (void)__atomic_exchange_n(to + 2, from[2], __ATOMIC_ACQ_REL);
}

FORM(atomic_compare)
{
    for (size_t i = 1; i <= 2; i++) {
        void *none = NULL;
        __atomic_compare_exchange_n(to + i, &none, from[i], false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST);
    }
}

FORM(atomic_arithmetic)
{
    __atomic_fetch_add((word *)to + 1, (word)from[1], __ATOMIC_RELAXED);
    __atomic_fetch_or((word *)to + 2, (word)from[2], __ATOMIC_RELAXED);
}

#if defined(__x86_64__) && __STDC_HOSTED__
void *mempcpy(void *to, const void *from, size_t size);
void bcopy(const void *from, void *to, size_t size);
wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t count);

FORM(mempcpy)
{
    mempcpy(mempcpy(to + 1, from + 1, unknown(WORD)), from + 2, unknown(WORD));
}

FORM(bcopy)
{
    bcopy(from + 1, to + 1, unknown(BOTH));
}

FORM(wmemcpy)
{
    wmemcpy((wchar_t *)(to + 1), (wchar_t *)(from + 1), unknown(BOTH / sizeof(wchar_t)));
}

FORM(checked_memcpy)
{
    __builtin___memcpy_chk(to + 1, from + 1, unknown(BOTH), BOTH);
}

typedef long long lanes __attribute__((vector_size(16)));

/* The sweep's machine saves only 128 bits of each register. */
__attribute__((target("avx2"))) static void store_masked(void **to, void **from)
{
    const long long on = -(long long)unknown(1);
    __builtin_ia32_maskstoreq((lanes *)(to + 1), (lanes){on, on}, (lanes)AS(vector, from + 1));
}

__attribute__((target("avx2"))) static void store_where_set(word *restrict to,
                                                            const word *restrict from)
{
#ifndef VECTORISED_TOO_LATE
#pragma clang loop vectorize_width(2) interleave_count(1)
#endif
    for (size_t i = 0, count = unknown(2); i < count; i++) {
        if (from[i])
            to[i] = from[i];
    }
}

FORM(masked)
{
    (__builtin_cpu_supports("avx2") ? store_masked : form_vector)(to, from);
}

FORM(masked_loop)
{
    if (__builtin_cpu_supports("avx2"))
        store_where_set((word *)to + 1, (word *)from + 1);
    else
        form_vector(to, from);
}
#endif

FORM(tagged)
{
    AS(word, to + 1) = (word)from[1] | 1;
    to[2] = (char *)from[2] + 3 * WORD;
}

FORM(halves)
{
    for (size_t i = 2; i < 6; i++)
        ((half *)to)[i] = ((half *)from)[i];
}

FORM(bytes)
{
    char *target = (char *)(to + 1);
    const char *source = (char *)(from + 1);
    for (size_t left = unknown(BOTH); left--;)
        *target++ = *source++;
}

FORM(bytes_backwards)
{
    for (size_t i = 3 * WORD; i-- > WORD;)
        ((char *)to)[i] = ((char *)from)[i];
}

FORM(volatile_bytes)
{
    for (size_t i = WORD; i < 3 * WORD; i++)
        ((volatile char *)to)[i] = ((volatile char *)from)[i];
}

static void put_little_endian(unsigned char *place, word value)
{
    for (size_t i = 0; i < WORD; i++)
        place[i] = (unsigned char)(value >> 8 * i);
}

FORM(shifted_bytes)
{
    put_little_endian((unsigned char *)(to + 1), (word)from[1]);
    put_little_endian((unsigned char *)(to + 2), (word)from[2]);
}

/* A pointer that is shifted, or in pieces from who knows where, is hidden. These forms keep both
 * whole meanwhile, as the manual asks. */
#define KEEPING_BOTH(statements)                    \
    do {                                            \
        void *volatile kept[] = {from[1], from[2]}; \
        statements;                                 \
        kept[0] = kept[1] = NULL;                   \
    } while (0)

struct ANY bits {
    word tag : 2;
    word rest : 8 * WORD - 2;
};

FORM(bit_field)
{
    KEEPING_BOTH(AS(struct bits, to + 1).rest = AS(struct bits, from + 1).rest;
                 AS(struct bits, to + 2).rest = (word)from[2] >> 2);
}

FORM(byte_helper)
{
    KEEPING_BOTH(for (size_t i = WORD; i < 3 * WORD; i++)
                     put_byte((char *)to + i, ((char *)from)[i]));
}

static void swap_bytes(char *one, char *other, size_t size)
{
    while (size--) {
        const char byte = *one;
        *one++ = *other;
        *other++ = byte;
    }
}

FORM(byte_swap)
{
    KEEPING_BOTH(swap_bytes((char *)(to + 1), (char *)(from + 1), unknown(BOTH)));
}

typedef word __attribute__((aligned(1))) unaligned;

FORM(straddling_words)
{
    for (size_t at = WORD / 2; at < 3 * WORD; at += WORD)
        AS(unaligned, (char *)to + at) = AS(unaligned, (char *)from + at);
}

FORM(misaligned_memcpy)
{
    _Alignas(WORD) char packet[1 + BOTH];
    KEEPING_BOTH(memcpy(packet + 1, from + 1, unknown(BOTH));
                 memcpy(to + 1, packet + 1, unknown(BOTH)));
}

FORM(tiny_memcpy)
{
    for (size_t at = WORD; at < 3 * WORD; at += 3)
        __builtin_memcpy((char *)to + at, (char *)from + at, 3);
}

FORM(volatile_struct)
{
    AS(volatile struct block, to) = AS(struct block, from);
}

FORM(atomic_struct)
{
    __atomic_store((struct block *)to, (struct block *)from, __ATOMIC_SEQ_CST);
}
