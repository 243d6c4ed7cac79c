/* Lull's self-test, run before the heap exists and again as the command `selftest`. */
#ifndef KERNEL_SELFTEST_H
#define KERNEL_SELFTEST_H

#include <lull/selftest.h>

/* For the live heap, once threads run. */
extern const struct lull_selftest_hooks selftest_hooks;

void selftest_on_lent_ram(void);

#endif
