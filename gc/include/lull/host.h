/* Threads in a Linux process. This needs the host's library, built with LULL_SMP.
 *
 * Each thread counts as a CPU from its first call of Lull until it ends, so `max_cpus` bounds how
 * many there are at a time. One that only collects may call lull_smp_join instead. Lull interrupts
 * them with SIGURG, which they must neither block nor catch on another stack. A system call that
 * SA_RESTART does not restart, such as a sleep, may therefore end early. The child of a fork may
 * use Lull only if its parent had no other heap thread.
 *
 * Each of these calls may wait for Lull's lock. */
#ifndef LULL_HOST_H
#define LULL_HOST_H

#include <lull/smp.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the caller a heap thread, with its thread-local data; lull_init's caller is one already.
 * Until it returns, whoever started the thread keeps what it was given alive.
 * Fails with LULL_ALREADY_STARTED, or _BAD_CONFIG if `max_cpus` threads use Lull already. */
lull_status lull_host_thread_begin(void);

/* The caller touches no object from here on. A thread that exits does this by itself.
 * Fails with LULL_NOT_JOINED. */
lull_status lull_host_thread_end(void);

#ifdef __cplusplus
}
#endif
#endif
