/* Times each span in which Lull masks interrupts. In a copy of the library the two port functions
 * are renamed to these, so that the kernel's own masking stays out of the count. */
#include "probe.h"

#include <console.h>
#include <hal/kernel.h>
#include <lull/port.h>

enum {
    MOST_SITES = 64
};

struct site {
    uintptr_t address;
    uint32_t longest;
};

/* All changed with interrupts masked. */
static struct site sites[MOST_SITES];
static unsigned depth;
static uintptr_t caller;
static uint32_t began;
static uint32_t latest;
static uint32_t own_cost;

uintptr_t probe_mask(void);
void probe_unmask(uintptr_t saved);

static struct site *site_of(uintptr_t address)
{
    for (size_t tries = 0; tries < MOST_SITES; tries++) {
        struct site *site = &sites[(address + tries) % MOST_SITES];
        if (!site->address || site->address == address) {
            site->address = address;
            return site;
        }
    }
    kernel_panic("Lull masks in more than %u places", MOST_SITES);
}

__attribute__((noinline)) uintptr_t probe_mask(void)
{
    const uintptr_t saved = lull_port_mask();
    if (is_measured() && !depth++) {
        caller = (uintptr_t)__builtin_return_address(0);
        began = counter_read();
    }
    return saved;
}

__attribute__((noinline)) void probe_unmask(uintptr_t saved)
{
    if (is_measured() && !--depth) {
        latest = counter_read() - began;
        struct site *site = site_of(caller);
        if (latest > site->longest)
            site->longest = latest;
    }
    lull_port_unmask(saved);
}

void masks_start(void)
{
    const uintptr_t saved = lull_port_mask();
    probe_unmask(probe_mask());
    own_cost = latest;
    for (size_t i = 0; i < MOST_SITES; i++)
        sites[i] = (struct site){0};
    lull_port_unmask(saved);
}

/* Two bytes before a return address lies the call, on either CPU. */
void masks_report(void)
{
    for (const struct site *site = sites; site < sites + MOST_SITES; site++)
        if (site->longest > own_cost)
            print("# figure mask:%lx %lu\n", (unsigned long)site->address - 2,
                  (unsigned long)as_instructions(site->longest - own_cost));
}
