/* What boot code needs to know from a device tree. */
#ifndef DEVICETREE_MACHINE_H
#define DEVICETREE_MACHINE_H

#include "ranges.h"

struct dt_machine {
    struct dt_ranges ram;      /* every enabled memory node */
    struct dt_ranges free;     /* that, less /memreserve/, /reserved-memory and the initrd */
    struct dt_ranges mappable; /* the RAM, less the no-map regions */
    const char *bootargs;      /* in the tree; "" if there are none */
    uint32_t timebase_hz;      /* 0 if the tree does not say */
    uint32_t tree_size;
};

/* Reads at most `room` bytes of `blob`. After a fault, `machine` means nothing. */
enum dt_fault dt_read_machine(struct dt_machine *machine, const void *blob, size_t room);

#endif
