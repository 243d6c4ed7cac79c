/* Not for programs: what the library and its own ports tell each other of the memory layout. */
#ifndef LULL_INTERNAL_START_H
#define LULL_INTERNAL_START_H

#include <lull/thread.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    LULL_START_SECTIONS = 2,
    LULL_MOST_GUARD_BYTES = 2 * sizeof(void *)
};

/* Attaches `thread`, switches to it, and adds the sections as roots, each given by its start and
 * end. No cycle can be under way yet, so this links far less than the calls that do each of those.
 */
lull_status lull_start_program(struct lull_thread *thread,
                               const char *const volatile sections[LULL_START_SECTIONS][2]);

/* For the self-test. Needs the lock. */
bool lull_is_in_a_bank(uintptr_t address);

/* The rest is in ports/, and a program's port replaces none of it. */

/* Called before each scan of the roots. Notes the thread pointer in a static, and sets the start
 * and end of the C library's own heap, or leaves them as they are. */
void lull_port_find_roots(uintptr_t libc_heap[2]);

/* The name of a writable section with an address that is not known to Lull, or NULL. */
const char *lull_port_missed_section(bool (*is_known)(uintptr_t address));

/* How much of the first bank, or of a later one, Lull may use. If it ends where the first stack
 * does, its last words become the guard. There is one guard, which the first call forgets. */
size_t lull_port_guard_pool(void *base, size_t size);
size_t lull_port_guard_bank(void *base, size_t size);

/* The first, on bare metal only, puts the guard at `base`, where LULL_MOST_GUARD_BYTES are free.
 * The second panics if there is one and it has been overwritten. */
void lull_port_move_guard(void *base);
void lull_port_check_guard(void);

/* Memory is being added before lull_init. The malloc layer starts Lull then; the default does not.
 */
void lull_port_start_on_demand(void);

#ifdef __cplusplus
}
#endif

#endif
