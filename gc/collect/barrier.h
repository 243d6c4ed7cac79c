/* Making objects grey from outside the marker. */
#ifndef LULL_COLLECT_BARRIER_H
#define LULL_COLLECT_BARRIER_H

#include "../memory/bank.h"

/* Makes an object wait for a scan, whatever its colour was. Needs the mask and the tile's lock,
 * and marking. */
static inline void make_grey(struct bank *bank, granule start)
{
    plane_set(&row_of(bank, start)->grey, bit_of(start));
    lull_rowset_add(&bank->grey_rows, row_number(bank, start));
}

/* While marking, makes the object around `address` grey if it is white. Anywhere. */
void lull_shade(word address);

/* An object was written without the barrier: has it scanned even if it is marked. Anywhere. */
void lull_scan_again(const void *object);

#endif
