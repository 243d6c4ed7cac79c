/* What the core may assume in a Linux process, beyond what the CPU's own inline.h says. */
#ifndef LULL_HOST_INLINE_H
#define LULL_HOST_INLINE_H

/* The mask costs no system call. For the signal between threads it is a note to its handler. The
 * program's own signals get through, and find Lull busy. */
#ifdef LULL_SMP
struct lull_host_cpu {
    unsigned number; /* plus one; 0 until it is asked for */
    _Bool masked;
    _Bool pending;
    signed char busy;
};

extern _Thread_local volatile struct lull_host_cpu lull_host_cpu
    __attribute__((tls_model("initial-exec")));
void lull_host_interrupted(void);

static inline __UINTPTR_TYPE__ lull_host_mask(void)
{
    _Bool saved = lull_host_cpu.masked;
    lull_host_cpu.masked = 1;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return saved;
}

static inline void lull_host_unmask(__UINTPTR_TYPE__ saved)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    lull_host_cpu.masked = saved;
    if (__builtin_expect(lull_host_cpu.pending, 0) && !saved)
        lull_host_interrupted();
}
#else
#define lull_host_mask() 0
#define lull_host_unmask(saved) ((void)(saved))
#endif

/* A test that simulates interrupts defines this, and supplies its own mask. */
#ifndef LULL_HOST_INTERRUPTS
#define LULL_CPU_MASK lull_host_mask
#define LULL_CPU_UNMASK lull_host_unmask
#ifdef LULL_SMP
#define LULL_CPU_MASK_COUNT lull_host_cpu.busy
#else
#define LULL_CPU_MASK_COUNT lull_gate.busy
#endif
#endif

/* libc has vector code for it, which is quicker than a loop for all but short objects. A build
 * with -mgeneral-regs-only has said that nobody saves those registers. */
#if !defined(__x86_64__) || defined(__SSE2__)
#define LULL_CPU_ZERO(start, bytes) __builtin_memset(start, 0, bytes)
#endif

/* The port has roots that come and go; see <lull/internal/system_roots.h>. */
#define LULL_CPU_SYSTEM_ROOTS

/* The debug build reads and writes what it forbids to the program, so it must not be instrumented
 * itself. The Makefile sees to that. */
void lull_host_forbid(const void *start, __SIZE_TYPE__ size);
void lull_host_allow(const void *start, __SIZE_TYPE__ size);
#define LULL_CPU_FORBID lull_host_forbid
#define LULL_CPU_ALLOW lull_host_allow

#endif
