/* lull_add_bank, for a layer that grows the pool. */
#ifndef LULL_API_MEMORY_H
#define LULL_API_MEMORY_H

#include <lull/bank.h>

/* Needs the lock. It leaves reporting a failure to the caller. */
lull_status lull_add_bank_locked(void *base, size_t size, enum lull_bank_use use);

/* That, and then lull_check_thread. */
lull_status lull_check_adder(void);

#endif
