/* What the core may assume of x86-64; see <lull/cpu.h>. */
#ifndef LULL_X86_64_INLINE_H
#define LULL_X86_64_INLINE_H

#define LULL_CPU_HAS_BIT_SCAN 1
#define LULL_CPU_HAS_DIVIDE 1
#define LULL_CPU_PREFETCH_DEPTH 32

/* The compiler's own prefetch only reads, unless it is told of a newer CPU than the first. */
#define LULL_CPU_CLAIM_LINE(address) __asm__ volatile("prefetchw (%0)" : : "r"(address))

/* Position-independent code would otherwise reach functions through a global offset table. */
#if defined(__PIE__) && !__STDC_HOSTED__
#pragma GCC visibility push(hidden)
#endif

#endif
