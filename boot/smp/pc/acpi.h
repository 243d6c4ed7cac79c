/* The list of CPUs in ACPI's tables. */
#ifndef BOOT_SMP_ACPI_H
#define BOOT_SMP_ACPI_H

#include <stdint.h>

/* Calls `found` for each enabled CPU. `root` is the physical address of the root pointer, or 0.
 * Tables that are missing or damaged list none. */
void acpi_list_cpus(uint64_t root, void (*found)(uint8_t apic_id));

#endif
