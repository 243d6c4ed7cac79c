#ifndef BENCH_REGIONS_SNAPSHOT_MARKING_H
#define BENCH_REGIONS_SNAPSHOT_MARKING_H

#include <stdint.h>

void snapshot_barrier(const volatile void *slot, uintptr_t old, uintptr_t value);

#endif
