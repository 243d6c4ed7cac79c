/* The other CPUs of a PC that was entered by PVH. */
#ifndef BOOT_SMP_PC_CPUS_H
#define BOOT_SMP_PC_CPUS_H

/* A CPU starts in real mode, at a page of the first MiB. */
#define TRAMPOLINE 0x8000

#ifndef __ASSEMBLER__
#include "../../pc/memory_map.h"
#include "../../pvh/pvh.h"

#include <stdbool.h>

/* Call before the first trap. */
void pc_find_cpus(uint64_t acpi_root, const struct memory_map *map);

/* Between cpus.c and entry.S. */
extern const char trampoline_start[], trampoline_end[];
extern uint64_t trampoline_root[512];
extern struct pc_newcomer {
    void *stack_high;
    uintptr_t root; /* of the kernel's page tables */
    unsigned number;
    volatile bool arrived;
} pc_newcomer;
_Noreturn void pc_cpu_main(void);

#endif
#endif
