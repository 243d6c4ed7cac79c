/* What the core may assume of 32-bit x86; see <lull/cpu.h>. */
#ifndef LULL_I386_INLINE_H
#define LULL_I386_INLINE_H

#define LULL_CPU_HAS_BIT_SCAN 1
#define LULL_CPU_HAS_DIVIDE 1
#define LULL_CPU_PREFETCH_DEPTH 8

#endif
