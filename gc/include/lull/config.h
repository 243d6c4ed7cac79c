/* Settings for lull_init. Zero means the default everywhere, so name only what you change. */
#ifndef LULL_CONFIG_H
#define LULL_CONFIG_H

#include <lull/status.h>
#include <stdbool.h>
#include <stddef.h>

/* What a program may promise, so that pauses are shorter. With none, any C is safe; a promise that
 * is broken loses live objects. */
enum lull_promise {
    /* Each handler either moves no heap pointer, or stores it with LULL_STORE, or calls
     * lull_handler_ran. Interrupts then stay on in the last round of a cycle, and while the small
     * plan marks. */
    LULL_HANDLERS_HIDE_NO_POINTERS = 1,

    /* Typed fields and root slots are written only with LULL_STORE or <lull/store.h>, and weak
     * fields only with LULL_WEAK_SET. Rounds then leave them out. Regions imply it. */
    LULL_FIELDS_USE_THE_BARRIER = 2,

    /* No handler calls malloc or free. The malloc layer then leaves interrupts on while a thread is
     * inside Lull. */
    LULL_HANDLERS_CALL_NO_MALLOC = 4,

    /* For a program built with the plugin: no other code, not even the C library's, stores a heap
     * pointer outside a stack. Strict mode then does without its last pause, unless the malloc or
     * gc.h layer is in use. */
    LULL_ALL_CODE_HAS_THE_BARRIER = 8
};

struct lull_config {
    /* The unit in which heaps and raw runs take memory: a power of two from 256 bytes (1 KiB on a
     * 64-bit CPU) to 1 MiB. By default it follows the first bank's size, up to 4 KiB. */
    size_t page_size;

    /* Entries in the mark stack, 16 or more. A full stack costs a little time and nothing else. */
    size_t mark_stack_entries;

    /* How many different types may be allocated, up to 4096. */
    size_t max_types;

    /* With LULL_SMP: CPUs are numbered below this, which is 64 at most and 8 by default. */
    size_t max_cpus;

    /* Drops the byte after each plain and data object that lets a pointer just past its end keep
     * it alive. Then only a stack or a register keeps it by such a pointer. */
    bool no_spare_byte;

    /* The rest can be changed later, with lull_set_config. */

    /* The first two promises, and one more: every store to a slot that may hold a heap pointer, a
     * store of NULL included, uses LULL_STORE or is compiled with the plugin. Only stack slots that
     * no other thread reads are exempt. In return no round needs the threads to stand still. Beside
     * the malloc and gc.h layers it is refused without the plugin. */
    bool strict;

    /* The work in one slice. A unit is about a dozen instructions. */
    size_t slice_work;

    /* Ends a slice early, after about this much of lull_port_clock's time. */
    size_t slice_time;

    /* Idle time starts a cycle once this many bytes have been allocated since the last, or half of
     * the free memory if that is less. By default it follows the live data. */
    size_t start_after;

    /* Called in the allocating thread, outside every lock, when even a full collection did not
     * help. It may drop references, free objects or add memory; true means try again. */
    bool (*out_of_memory)(size_t size, lull_status why, void *arg);
    void *out_of_memory_arg;

    /* Any of enum lull_promise, joined with `|`. */
    unsigned promises;

    /* In strict mode: the percentage of the time that allocation gives to the collector, unless
     * memory would run out. It is 30 if the port has a clock; 100 sets no limit. Any window holds
     * that share and one slice, and a window of `cpu_window` or longer, by lull_port_clock, holds
     * no more than the share. Either is refused without a clock, with LULL_NO_CLOCK. */
    unsigned cpu_share;
    size_t cpu_window;
};

#endif
