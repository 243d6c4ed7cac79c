/* What the files of the host's port need of each other. */
#ifndef LULL_HOST_PROCESS_H
#define LULL_HOST_PROCESS_H

#include <lull/thread.h>

/* Attaches the calling thread, and switches to it. */
lull_status lull_host_attach(void);

/* Its record, attached or not. */
struct lull_thread *lull_host_self(void);

/* Makes the calling thread ready to be interrupted. Only with LULL_SMP. */
void lull_host_listen(void);

#endif
