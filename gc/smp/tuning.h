/* The choices that several CPUs make differently. */
#ifndef LULL_SMP_TUNING_H
#define LULL_SMP_TUNING_H

#include "../base/shared.h"

enum {
    /* A CPU's own buffer is long, so that it seldom needs the lock. */
    OWN_BUFFER_TILES = SEVERAL_CPUS ? 8 : 1,

    /* A slice may begin with a wait for one sip of an idle CPU's, and is shorter for that. */
    SIP_WORK = 32,
    DEFAULT_SLICE_WORK = SEVERAL_CPUS ? 96 : 160,

    /* Marking aims to end with this fraction of memory left. Other CPUs go on allocating while it
     * waits for their answers, and leave holes of other sizes. */
    MARKING_MARGIN = SEVERAL_CPUS ? 2 : 8,

    /* Strict mode stops no other CPU to force a cycle, and so marks in slices even then. */
    FORCES_IN_SLICES = SEVERAL_CPUS,

    /* The one record of lull_thread_list cannot say which of its threads are running. */
    CAN_LIST_THREADS = !SEVERAL_CPUS
};

#endif
