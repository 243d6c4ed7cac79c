/* A sink that keeps what the reports write. */
#ifndef TESTS_UNIT_SCREEN_H
#define TESTS_UNIT_SCREEN_H

#include "unit.h"
#include <lull/report.h>

extern char screen[];

/* Clears the screen, and returns the sink for it. */
const struct lull_sink *blank_screen(void);

/* Where the formatted text is on the screen; fails the test if it is not. */
#define CHECK_SHOWS(...) find_on_screen(__FILE__, __LINE__, __VA_ARGS__)
__attribute__((format(printf, 3, 4))) const char *find_on_screen(const char *file, int line,
                                                                 const char *format, ...);
size_t count_on_screen(const char *text);

#endif
