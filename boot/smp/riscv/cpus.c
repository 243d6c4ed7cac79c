/* The firmware starts and stops the harts, and passes interrupts between them. */
#include "../virt/cpus.h"

#include "../../virt/virt.h"

#include <hal/cpu.h>
#include <hal/kernel.h>
#include <riscv/kernel/csr.h>

enum {
    EXTENSION_IPI = 0x735049,
    SEND_IPI = 0
};
enum {
    EXTENSION_HSM = 0x48534d,
    HART_START = 0,
    HART_STOP = 1,
    HART_STATUS = 2
};
#define STOPPED 1
#define POKE (1 << INTERRUPT_SOFTWARE)

/* entry.S writes the first, and reads the second. */
__attribute__((used)) uintptr_t virt_boot_hart = UINTPTR_MAX;
__attribute__((used)) struct {
    void *stack_high;
    uintptr_t number;
} virt_newcomer;

unsigned cpu_number(void)
{
    uintptr_t number;
    __asm__ volatile("mv %0, tp" : "=r"(number));
    return (unsigned)number;
}

void cpu_unmask(void)
{
    CSR_SET(CSR(status), STATUS_ENABLED);
}

/* The fence keeps what the call does to another hart from overtaking the caller's stores. */
static uintptr_t sbi(uintptr_t extension, uintptr_t function, uintptr_t first, uintptr_t second)
{
    register uintptr_t a0 __asm__("a0") = first;
    register uintptr_t a1 __asm__("a1") = second;
    register uintptr_t a6 __asm__("a6") = function;
    register uintptr_t a7 __asm__("a7") = extension;
    __asm__ volatile("fence; ecall" : "+r"(a0), "+r"(a1) : "r"(a6), "r"(a7) : "memory");
    const long error = (long)a0;
    const uintptr_t value = a1;
    if (error)
        kernel_panic("the firmware refused call %lu of extension %lx: SBI error %ld", function,
                     extension, error);
    return value;
}

void virt_find_cpus(const void *blob)
{
    struct dt_tree tree;
    virt_list_cpus(&tree, blob, virt_boot_hart);
    CSR_SET(CSR(ie), POKE);
}

/* Every hart enters where the first did, and is passed nothing: firmware may let one go before it
 * has taken note of the address and the argument. */
void board_cpu_start(unsigned cpu, void *stack_high)
{
    virt_newcomer.stack_high = stack_high;
    virt_newcomer.number = cpu;
    for (unsigned turns = 0; sbi(EXTENSION_HSM, HART_STATUS, virt_cpu_ids[cpu], 0) != STOPPED;)
        board_cpu_relax(turns++);
    sbi(EXTENSION_HSM, HART_START, virt_cpu_ids[cpu], (uintptr_t)image_start);
}

__attribute__((used)) void virt_cpu_main(void)
{
    CSR_SET(CSR(ie), POKE);
    kernel_cpu_main();
}

void board_cpu_stop(void)
{
    board_timer_stop();
    CSR_CLEAR(CSR(ie), UINTPTR_MAX);
    for (;;)
        sbi(EXTENSION_HSM, HART_STOP, 0, 0);
}

void board_cpu_interrupt(unsigned cpu)
{
    const uintptr_t saved = cpu_stay();
    if (cpu == cpu_number())
        CSR_SET(CSR(ip), POKE);
    else
        sbi(EXTENSION_IPI, SEND_IPI, 1, virt_cpu_ids[cpu]);
    cpu_roam(saved);
}

/* A poke that is pending would end the sleep at once. */
void virt_await_timer(void)
{
    CSR_CLEAR(CSR(ie), POKE);
    cpu_halt();
    CSR_SET(CSR(ie), POKE);
}

/* `pause`, which the assembler may not know, and which is a harmless fence without Zihintpause. */
void board_cpu_relax(unsigned turns)
{
    __asm__ volatile(".4byte 0x0100000f" : : : "memory");
    virt_relax(turns);
}
