/* Chooses the library's side from the compiler's own macros, for builds that name no target: the
 * single file and CMake. It comes before anything else. */
#ifndef LULL_ANY_INLINE_H
#define LULL_ANY_INLINE_H

#if defined(_WIN32) && (__STDC_HOSTED__ || !defined(__x86_64__) || !defined(__clang__))
#error "Lull has no port for Windows; clang's x86-64 target serves UEFI, with -ffreestanding"
#elif defined(__x86_64__) && !defined(__ILP32__)
#include "../x86_64/lib/inline.h"
#elif defined(__i386__)
#include "../i386/lib/inline.h"
#elif defined(__aarch64__)
#include "../aarch64/lib/inline.h"
#elif defined(__riscv)
#include "../riscv/lib/inline.h"
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "../cortex-m/lib/inline.h"
#elif defined(__ARM_ARCH) && __ARM_ARCH >= 7
#include "../arm/lib/inline.h"
#else
#error "Lull does not know this CPU or ABI; docs/porting.md says how to add one"
#endif

#if (defined(GNU_EFI_USE_MS_ABI) || defined(_WIN32) || defined(__UEFI__)) && \
    !defined(LULL_X86_64_MS_ABI)
#define LULL_X86_64_MS_ABI
#endif

/* A kernel may well be built by a compiler for Linux, but then with -ffreestanding. */
#if defined(__linux__) && __STDC_HOSTED__
#define LULL_IN_PROCESS
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "../../ports/linux/inline.h"
#endif

#endif
