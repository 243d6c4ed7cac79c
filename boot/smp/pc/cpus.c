#include "cpus.h"

#include "acpi.h"

#include <hal/board.h>
#include <hal/kernel.h>
#include <hal/smp.h>
#include <x86_64/kernel/apic.h>
#include <x86_64/kernel/traps.h>

#define PAGE_SIZE 4096
#define GS_BASE_MSR 0xc0000101
#define TURNS_BETWEEN_NAPS 128

/* Each CPU's GS points to its own. */
static struct cpu {
    unsigned number;
    uint8_t apic_id;
} cpus[MAX_CPUS];
static unsigned count = 1;

/* Only assembly reads this, which link-time optimisation does not see. */
__attribute__((used)) struct pc_newcomer pc_newcomer;

static void become(unsigned number)
{
    const uintptr_t base = (uintptr_t)&cpus[number];
    cpus[number].number = number;
    __asm__ volatile("wrmsr" : : "c"(GS_BASE_MSR), "a"(base), "d"(base >> 32) : "memory");
}

unsigned cpu_number(void)
{
    unsigned number;
    __asm__ volatile("mov %%gs:0, %0" : "=r"(number));
    return number;
}

void cpu_unmask(void)
{
    __asm__ volatile("sti" : : : "memory");
}

static uint8_t own_apic_id(void)
{
    uint32_t eax = 1;
    uint32_t ebx;
    __asm__("cpuid" : "+a"(eax), "=b"(ebx) : : "ecx", "edx");
    return (uint8_t)(ebx >> 24);
}

static void add_cpu(uint8_t apic_id)
{
    if (apic_id != cpus[0].apic_id && count < MAX_CPUS)
        cpus[count++].apic_id = apic_id;
}

void pc_find_cpus(uint64_t acpi_root, const struct memory_map *map)
{
    become(0);
    cpus[0].apic_id = own_apic_id();
    acpi_list_cpus(acpi_root, add_cpu);

    if (memory_map_is_occupied(map, (struct region){TRAMPOLINE, PAGE_SIZE, true}))
        kernel_panic("boot information lies at %x, where the other CPUs start", TRAMPOLINE);
    __builtin_memcpy(from_physical(TRAMPOLINE), trampoline_start,
                     (uintptr_t)trampoline_end - (uintptr_t)trampoline_start);

    __asm__("mov %%cr3, %0" : "=r"(pc_newcomer.root));
    __builtin_memcpy(trampoline_root, from_physical(pc_newcomer.root), PAGE_SIZE);
    trampoline_root[0] = trampoline_root[PHYSICAL_MEMORY >> 39 & 511];
}

unsigned board_cpu_count(void)
{
    return count;
}

static void wait_for_newcomer(unsigned milliseconds)
{
    const uint64_t end = board_clock() + (uint64_t)milliseconds * board_clock_khz();
    for (unsigned turns = 0; !pc_newcomer.arrived && board_clock() < end; turns++)
        board_cpu_relax(turns);
}

/* A CPU that has started ignores a further start-up interrupt. */
void board_cpu_start(unsigned cpu, void *stack_high)
{
    pc_newcomer.stack_high = stack_high;
    pc_newcomer.number = cpu;
    pc_newcomer.arrived = false;
    apic_send(cpus[cpu].apic_id, APIC_INIT);
    wait_for_newcomer(10);
    while (!pc_newcomer.arrived) {
        apic_send(cpus[cpu].apic_id, APIC_START_UP | TRAMPOLINE / PAGE_SIZE);
        wait_for_newcomer(10);
    }
}

__attribute__((used)) void pc_cpu_main(void)
{
    become(pc_newcomer.number);
    pc_newcomer.arrived = true;
    traps_start_on_other_cpu();
    apic_start(PHYSICAL_MEMORY);
    kernel_cpu_main();
}

void board_timer_stop(void)
{
    apic_set_timer(0);
}

void board_cpu_stop(void)
{
    board_timer_stop();
    for (;;)
        __asm__ volatile("hlt");
}

void board_cpu_interrupt(unsigned cpu)
{
    apic_send(cpus[cpu].apic_id, VECTOR_POKE);
}

void board_cpu_relax(unsigned turns)
{
    if (turns % TURNS_BETWEEN_NAPS == TURNS_BETWEEN_NAPS - 1)
        apic_nap();
    else
        __asm__ volatile("pause" : : : "memory");
}
