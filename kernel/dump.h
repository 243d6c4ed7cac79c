/* Heap dumps on the console, at once or as the last words of a panic. */
#ifndef KERNEL_DUMP_H
#define KERNEL_DUMP_H

/* Dumps the heap if `heap dump on panic` has asked for that. */
void dump_after_panic(void);

#endif
