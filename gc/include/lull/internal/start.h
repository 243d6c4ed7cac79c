/* Not for programs: how the default lull_port_start hands over a program with one thread. */
#ifndef LULL_INTERNAL_START_H
#define LULL_INTERNAL_START_H

#include <lull/thread.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    LULL_START_SECTIONS = 2
};

/* Attaches `thread`, switches to it, and adds the sections as roots, each given by its start and
 * end. No cycle can be under way yet, so this links far less than the calls that do each of those.
 */
lull_status lull_start_program(struct lull_thread *thread,
                               const char *const volatile sections[LULL_START_SECTIONS][2]);

#ifdef __cplusplus
}
#endif

#endif
