/* Results on the console, as KTAP. Each command is one test, and may hold a plan of its own. */
#ifndef KERNEL_REPORT_H
#define KERNEL_REPORT_H

/* A CHECK that does not hold fails the test under way, as `fail` does. */
#define CHECK_CONTINUES
#include "../tests/support/check.h"
#include "text.h"

struct plan {
    unsigned count;
    unsigned reported;
    unsigned failures_before; /* the test that is under way */
};

/* Prints the header of a plan of one test or more. Its tests print between this and their own
 * plan_result. */
struct plan plan_begin(unsigned count);
void plan_result(struct plan *plan, struct text name);

/* Fails the test under way and says why, from any thread or handler. */
__attribute__((format(printf, 1, 2))) void fail(const char *format, ...);
bool anything_failed(void);

/* Takes back the failures since an earlier count. */
unsigned failure_count(void);
void forgive_since(unsigned count);

/* The test under way does not apply here. */
void skip(const char *reason);

#endif
