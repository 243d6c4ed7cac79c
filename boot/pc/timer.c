/* The tick comes from the local APIC and the clock from the time-stamp counter. Neither says how
 * fast it runs, so both are measured against the PIT, whose rate is fixed. */
#include <hal/board.h>
#include <hal/kernel.h>
#include <hal/smp.h>
#include <x86_64/kernel/apic.h>
#include <x86_64/kernel/io.h>

#define PIT_HZ 1193182
#define PIT_CHANNEL_0 0x40
#define PIT_COMMAND 0x43
#define CHANNEL_0_ONE_SHOT 0x30
#define CHANNEL_0_READ_STATUS 0xe2
#define STATUS_MODE 0x3f
#define STATUS_EXPIRED 0x80
#define MOST_POLLS (1U << 22)

#define TRIAL_MS 2
#define TRIALS 8

static uint32_t clock_khz = UINT32_MAX;
static uint32_t apic_khz = UINT32_MAX;

/* Channel 2 needs the speaker's port, which QEMU's microvm lacks. This one's interrupt is masked.
 */
static void wait_for_pit(void)
{
    const unsigned count = PIT_HZ * TRIAL_MS / 1000;
    io_write(PIT_COMMAND, CHANNEL_0_ONE_SHOT);
    io_write(PIT_CHANNEL_0, (uint8_t)count);
    io_write(PIT_CHANNEL_0, (uint8_t)(count >> 8));
    for (unsigned polls = 0; polls < MOST_POLLS; polls++) {
        io_write(PIT_COMMAND, CHANNEL_0_READ_STATUS);
        const uint8_t status = io_read(PIT_CHANNEL_0);
        if ((status & STATUS_MODE) != CHANNEL_0_ONE_SHOT)
            break;
        if (status & STATUS_EXPIRED)
            return;
    }
    kernel_panic("there is no PIT that counts, to measure the timer against");
}

/* A virtual CPU may be descheduled at any moment. That only lengthens a trial, so the least wins.
 */
static void calibrate(void)
{
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        const uint64_t start = time_stamp();
        apic_set_timer(UINT32_MAX);
        wait_for_pit();
        const uint32_t apic = (UINT32_MAX - apic_timer_remaining()) / TRIAL_MS;
        const uint64_t clock = (time_stamp() - start) / TRIAL_MS;
        if (apic < apic_khz)
            apic_khz = apic;
        if (clock < clock_khz)
            clock_khz = (uint32_t)clock;
    }
}

void board_timer_start(uint32_t hz)
{
    if (cpu_number() == 0)
        calibrate();
    apic_set_timer((uint32_t)((uint64_t)apic_khz * 1000 / hz));
    __asm__ volatile("sti" : : : "memory");
}

uint64_t board_clock(void)
{
    return time_stamp();
}

uint32_t board_clock_khz(void)
{
    return clock_khz;
}
