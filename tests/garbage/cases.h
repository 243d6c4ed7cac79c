/* Garbage goes, on a real stack that the program never scrubs. These cases are built in the same
 * way as the library under test. They need a started heap, and no C library. */
#ifndef TESTS_GARBAGE_CASES_H
#define TESTS_GARBAGE_CASES_H

#include <stdbool.h>

enum {
    GARBAGE_CASES = 12
};

void run_garbage_cases(void (*result)(bool ok, const char *name));

#endif
