/* Everything outside the core that inline.h's choice calls for. */
#include "inline.h"

#if defined(__x86_64__) || defined(__i386__)
#include "../x86_64/lib/lazy.c"
#endif

#if defined(__x86_64__)
#include "../x86_64/lib/enter.c"
#include "../x86_64/lib/probe.c"
#include "../x86_64/lib/spill.c"
#elif defined(__i386__)
#include "../i386/lib/enter.c"
#include "../i386/lib/probe.c"
#include "../i386/lib/spill.c"
#elif defined(__aarch64__)
#include "../aarch64/lib/enter.c"
#include "../aarch64/lib/probe.c"
#include "../aarch64/lib/spill.c"
#elif defined(__riscv)
#include "../riscv/lib/enter.c"
#include "../riscv/lib/probe.c"
#include "../riscv/lib/spill.c"
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "../cortex-m/lib/enter.c"
#include "../cortex-m/lib/probe.c"
#include "../cortex-m/lib/spill.c"
#elif defined(__arm__)
#include "../arm/lib/enter.c"
#include "../arm/lib/probe.c"
#include "../arm/lib/spill.c"
#endif

#if defined(LULL_IN_PROCESS)
#include "../../ports/linux/libraries.c"
#include "../../ports/linux/listed_statics.c"
#include "../../ports/linux/locals.c"
#include "../../ports/linux/no_layout.c"
#include "../../ports/linux/peek.c"
#include "../../ports/linux/port.c"
#include "../../ports/linux/roots.c"
#include "../../ports/linux/sanitizer.c"
#include "../../ports/linux/signals.c"
#include "../../ports/linux/threads.c"
#elif defined(__x86_64__)
#include "../x86_64/lib/port.c"
#elif defined(__i386__)
#include "../i386/lib/port.c"
#elif defined(__aarch64__)
#include "../aarch64/lib/atomics.c"
#include "../aarch64/lib/port.c"
#elif defined(__riscv)
#include "../riscv/lib/multiply.c"
#include "../riscv/lib/port.c"
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "../cortex-m/lib/port.c"
#elif defined(__arm__)
#include "../arm/lib/port.c"
#endif

#ifndef LULL_IN_PROCESS
#include "../../ports/bare/listed_statics.c"
#include "../../ports/bare/moving_roots.c"
#include "../../ports/bare/port.c"
#include "../../ports/bare/sections.c"
#include "../../ports/bare/stack_guard.c"
#include "../../ports/bare/start.c"
#endif
