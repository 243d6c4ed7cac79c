#include "cpus.h"

#include "../../virt/virt.h"

#include <hal/kernel.h>

#define TURNS_BETWEEN_NAPS 128
#define NAPS_PER_SECOND 10000

uintptr_t virt_cpu_ids[MAX_CPUS];
static unsigned count = 1;

static void add_cpu(const struct dt_tree *tree, dt_node node)
{
    const struct dt_bytes reg = dt_property(tree, node, "reg");
    const struct dt_bytes status = dt_property(tree, node, "status");
    if (!dt_equals(dt_property(tree, node, "device_type"), "cpu") ||
        (status.data && !dt_equals(status, "okay")))
        return;
    if (reg.size != 4 && reg.size != 8)
        kernel_panic("bad device tree: a CPU has no number");
    const uintptr_t id = dt_number(reg.data, reg.size / 4);
    if (id != virt_cpu_ids[0] && count < MAX_CPUS)
        virt_cpu_ids[count++] = id;
}

void virt_list_cpus(struct dt_tree *tree, const void *blob, uintptr_t own_id)
{
    virt_cpu_ids[0] = own_id;
    dt_open(tree, blob, SIZE_MAX);
    dt_node node = dt_first_child(tree, dt_child(tree, dt_root(tree), "cpus"));
    for (; node != DT_NO_NODE; node = dt_next_sibling(tree, node))
        add_cpu(tree, node);
}

unsigned board_cpu_count(void)
{
    return count;
}

/* A tick that falls due meanwhile, or was pending, comes back with its deadline. */
void virt_relax(unsigned turns)
{
    if (turns % TURNS_BETWEEN_NAPS != TURNS_BETWEEN_NAPS - 1)
        return;
    const uintptr_t saved = lull_port_mask();
    const uint64_t tick = virt_tick_deadline();
    if (tick) {
        timer_set_deadline(timer_now() + timer_hz() / NAPS_PER_SECOND);
        virt_await_timer();
        timer_set_deadline(tick);
    }
    lull_port_unmask(saved);
}
