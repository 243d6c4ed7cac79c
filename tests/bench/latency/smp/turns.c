/* While it counts instructions QEMU runs one CPU at a time, and may stay with it until it halts or
 * pauses. So each has a timer of the HPET, which ends its turn with a non-maskable interrupt, and
 * the handler pauses until the other has had one. The two then advance together, also while they
 * mask or spin. */
#include "../../../../boot/pvh/pvh.h"
#include "../probe.h"
#include "../shapes.h"

#include <command.h>
#include <cpus.h>
#include <hal/kernel.h>
#include <memory.h>
#include <report.h>
#include <thread.h>

#define HPET 0xfed00000
#define IO_APIC 0xfec00000
#define INSTRUCTIONS_PER_COUNT 10
#define TRIAL_INSTRUCTIONS 40000
#define LAP_INSTRUCTIONS 400
#define RIVAL_TURNS 250 /* of two instructions, between its allocations */

/* Indexes of 32-bit words, and their bits. */
enum {
    HPET_CONTROL = 0x10 / 4,
    TIMER_CONTROL = 0x100 / 4,
    TIMER_DEADLINE = 0x108 / 4,
    TIMER_STRIDE = 0x20 / 4,
    TIMER_ON = 4,
    PIN_SHIFT = 9,
    IO_APIC_WINDOW = 0x10 / 4,
    FIRST_PIN = 0x10,
    AS_NMI = 0x400
};

enum {
    VECTOR_NMI = 2,
    PIN_OF_CPU_0 = 20
};

/* Shared with the assembly below. */
__attribute__((used)) static volatile uint32_t counts_away[2];
__attribute__((used)) static volatile uint32_t *hpet;
__attribute__((used)) static volatile uint32_t whose_turn;
__attribute__((used)) static uint32_t turn = 20; /* in counts of the HPET */

static volatile enum {
    TRIAL_AHEAD,
    TRIAL_RUNS,
    TRIAL_OVER
} trial;
static volatile uint32_t trial_laps;

/* 14 of its own instructions lie outside the two readings. */
extern const char give_way[];
__asm__(".pushsection .text\n"
        "give_way: push %rax; push %rdx; push %rcx; push %rsi\n"
        "    mov %gs:0, %ecx; lea counts_away(%rip), %rsi\n"
        "    rdtsc; sub %eax, (%rsi,%rcx,4)\n"
        "    mov %ecx, %eax; xor $1, %eax; mov %eax, whose_turn(%rip)\n"
        "1:  pause; cmp %ecx, whose_turn(%rip); jne 1b\n"
        "    mov hpet(%rip), %rdx; mov 0xf0(%rdx), %eax; add turn(%rip), %eax\n"
        "    shl $5, %ecx; mov %eax, 0x108(%rdx,%rcx); shr $5, %ecx\n"
        "    rdtsc; add $14, %eax; add %eax, (%rsi,%rcx,4)\n"
        "    pop %rsi; pop %rcx; pop %rdx; pop %rax; iretq\n"
        ".popsection");

__asm__(".pushsection .text\n"
        ".globl counter_read\n"
        "counter_read: mov counts_away(%rip), %ecx\n"
        "    rdtsc\n"
        "    cmp counts_away(%rip), %ecx; jne counter_read\n"
        "    sub %ecx, %eax; ret\n"
        ".popsection");

void __real_board_cpu_relax(unsigned turns);
void __wrap_board_cpu_relax(unsigned turns);

/* A pause would give the other CPU more than its share. */
void __wrap_board_cpu_relax(unsigned turns)
{
    if (!hpet)
        __real_board_cpu_relax(turns);
}

static void take_over_nmi(void)
{
    struct __attribute__((packed)) {
        uint16_t limit;
        uint16_t (*gates)[8];
    } table;
    __asm__ volatile("sidt %0" : "=m"(table));
    table.gates[VECTOR_NMI][0] = (uint16_t)(uintptr_t)give_way;
    table.gates[VECTOR_NMI][3] = (uint16_t)((uintptr_t)give_way >> 16);
}

/* QEMU numbers the APICs as we do the CPUs. */
static void set_timer(size_t cpu)
{
    const uint32_t pin = PIN_OF_CPU_0 + (uint32_t)cpu;
    volatile uint32_t *io_apic = from_physical(IO_APIC);
    io_apic[0] = FIRST_PIN + 2 * pin + 1;
    io_apic[IO_APIC_WINDOW] = (uint32_t)cpu << 24;
    io_apic[0] = FIRST_PIN + 2 * pin;
    io_apic[IO_APIC_WINDOW] = AS_NMI;

    volatile uint32_t *timer = hpet + cpu * TIMER_STRIDE;
    timer[TIMER_CONTROL] = TIMER_ON | pin << PIN_SHIFT;
    timer[TIMER_DEADLINE] = turn * ((uint32_t)cpu + 1);
    timer[TIMER_DEADLINE + 1] = 0;
}

static void spin(uint32_t turns)
{
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns));
}

static void keep_busy(void *arg)
{
    (void)arg;
    cpu_bind(1);
    const uintptr_t saved = lull_port_mask();
    for (trial = TRIAL_RUNS; trial != TRIAL_OVER; trial_laps++)
        spin(LAP_INSTRUCTIONS / 2);
    lull_port_unmask(saved);
}

static bool is_near(uint32_t value, uint32_t goal, uint32_t percent)
{
    return value > goal - goal / 100 * percent && value < goal + goal / 100 * percent;
}

static void check_turns(void)
{
    struct thread *busy =
        must_exist(thread_create_outside_heap("busy", PRIORITY_HIGH, keep_busy, NULL), "a thread");
    while (trial != TRIAL_RUNS)
        thread_sleep(1);
    const uintptr_t saved = lull_port_mask();
    const uint32_t laps = trial_laps;
    const uint32_t began = counter_read();
    spin(TRIAL_INSTRUCTIONS / 2);
    const uint32_t own = counter_read() - began;
    const uint32_t other = (trial_laps - laps) * LAP_INSTRUCTIONS;
    lull_port_unmask(saved);
    trial = TRIAL_OVER;
    thread_join(busy);
    if (!is_near(own, TRIAL_INSTRUCTIONS, 1) || !is_near(other, TRIAL_INSTRUCTIONS, 10))
        kernel_panic("the CPUs do not take equal turns: %u instructions count as %u, beside %u",
                     TRIAL_INSTRUCTIONS, own, other);
}

void turns_start(void)
{
    if (hpet)
        return;
    if (cpus_count() != 2)
        kernel_panic("instructions are counted on one CPU or two, and not on %u", cpus_count());
    holds_start();
    masks_start();
    take_over_nmi();
    hpet = from_physical(HPET);
    set_timer(0);
    set_timer(1);
    hpet[HPET_CONTROL] = 1;
    check_turns();
}

static void set_turn(struct text arguments)
{
    size_t value;
    if (text_to_size(arguments, &value) && value >= 60 && value <= 1000 && !hpet)
        turn = (uint32_t)value / INSTRUCTIONS_PER_COUNT;
    else
        fail("turn takes 60 to 1000 instructions, before anything is measured");
}
COMMAND("turn", "N: the instructions that one CPU runs before the other does", set_turn);

static void make_garbage(void *arg)
{
    (void)arg;
    cpu_bind(1);
    while (trial != TRIAL_OVER)
        thread_sleep(1);
    for (;;) {
        must_exist(lull_new(&cell_type), "garbage");
        spin(RIVAL_TURNS);
    }
}

static void rival(struct text arguments)
{
    if (no_arguments(arguments))
        must_exist(thread_create("rival", PRIORITY_LOW, make_garbage, NULL), "the rival");
}
COMMAND("rival", "have CPU 1 allocate at the server's pace, and never be idle", rival);
