/* Banks with a purpose, and giving RAM back. lull_add_memory adds a bank for general use.
 *
 * Each of these calls may wait for Lull's lock. */
#ifndef LULL_BANK_H
#define LULL_BANK_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

enum lull_bank_use {
    LULL_BANK_GENERAL, /* for anything */
    LULL_BANK_SPILL,   /* for what does not fit elsewhere after a collection: slow RAM */
    LULL_BANK_CLOSED   /* only for the heaps and page runs that name it: DMA memory */
};

/* lull_add_memory, for that use. It also fails with LULL_BAD_ARGUMENT. */
lull_status lull_add_bank(void *base, size_t size, enum lull_bank_use use);

/* Changes the use of the bank around `address`, such as the first. What is there stays. Thread;
 * linear in the number of banks. Fails with LULL_NOT_IN_HEAP or _BAD_ARGUMENT. */
lull_status lull_set_bank_use(const void *address, enum lull_bank_use use);

/* Gives back the RAM from `base` to the end of its bank, which is all of an added bank if it starts
 * there. It collects first, unless that RAM is empty and no cycle is under way. Thread.
 * Fails as lull_collect does, with LULL_NOT_IN_HEAP, with _BANK_TOO_SMALL if too little would be
 * left, or with _IN_USE: an object is there, a heap names the bank, or weak fields, regions or the
 * permanent set have tables for it. */
lull_status lull_remove_memory(void *base);

#ifdef __cplusplus
}
#endif
#endif
