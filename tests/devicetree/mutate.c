/* A quick fuzzer that needs no clang: random damage to the sample. Usage: mutate SEED ROUNDS */
#define _DEFAULT_SOURCE
#include "fuzz.h"
#include "sample.h"
#include <err.h>
#include <libfdt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t below(size_t limit)
{
    return (uint32_t)((size_t)random() % limit);
}

static void damage(uint8_t *tree, size_t size)
{
    uint32_t *cells = (uint32_t *)tree;
    uint32_t *cell = cells + below(below(4) == 0 ? FDT_V17_SIZE / 4 : size / 4);
    const uint32_t values[] = {below(10),
                               UINT32_MAX - below(16),
                               below(size + 16),
                               fdt32_ld(cell) + below(17) - 8,
                               fdt32_ld(cell) ^ 1U << below(32),
                               fdt32_ld(cells + below(size / 4))};
    fdt32_st(cell, values[below(sizeof values / sizeof values[0])]);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: mutate SEED ROUNDS");
    unsigned seed = (unsigned)strtoul(argv[1], NULL, 0);
    unsigned long rounds = strtoul(argv[2], NULL, 0);
    printf("1..1\n# seed %u\n", seed);
    srandom(seed);

    static _Alignas(8) uint8_t sample[SAMPLE_ROOM];
    static _Alignas(8) uint8_t tree[SAMPLE_ROOM];
    size_t size = sample_load(sample);
    unsigned long seen[DT_FAULT_COUNT] = {0};
    for (unsigned long round = 0; round < rounds; round++) {
        memcpy(tree, sample, size);
        for (uint32_t blows = 1 + below(4); blows > 0; blows--)
            damage(tree, size);
        seen[fuzz_one(tree, below(32) == 0 ? below(size) : size)]++;
    }

    /* Damage that never got past the header would prove little. */
    int kinds = 0;
    for (int fault = 0; fault < DT_FAULT_COUNT; fault++) {
        printf("# %8lu %s\n", seen[fault], dt_fault_text(fault));
        kinds += seen[fault] > 0;
    }
    bool went_deep = seen[DT_OK] > 0 && kinds >= DT_FAULT_COUNT - 3;
    printf("%s 1 random_damage_is_refused_or_read_rightly\n", went_deep ? "ok" : "not ok");
    return went_deep ? 0 : 1;
}
