/* What the core may assume in a Linux process, beyond what the CPU's own inline.h says. */
#ifndef LULL_HOST_INLINE_H
#define LULL_HOST_INLINE_H

/* A test that simulates interrupts defines this, and supplies its own mask. Otherwise a process has
 * none: signal handlers may not use the heap. */
#ifndef LULL_HOST_INTERRUPTS
#define LULL_CPU_MASK() 0
#define LULL_CPU_UNMASK(saved) ((void)(saved))
#endif

/* libc has vector code for it, which is quicker than a loop for all but short objects. A build
 * with -mgeneral-regs-only has said that nobody saves those registers. */
#if !defined(__x86_64__) || defined(__SSE2__)
#define LULL_CPU_ZERO(start, bytes) __builtin_memset(start, 0, bytes)
#endif

/* The debug build reads and writes what it forbids to the program, so it must not be instrumented
 * itself. The Makefile sees to that. */
void lull_host_forbid(const void *start, __SIZE_TYPE__ size);
void lull_host_allow(const void *start, __SIZE_TYPE__ size);
#define LULL_CPU_FORBID lull_host_forbid
#define LULL_CPU_ALLOW lull_host_allow

#endif
