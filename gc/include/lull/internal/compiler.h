/* Not for programs: keeps the compiler from hiding pointers in the code that follows.
 *
 * For a[i], an optimiser may keep only an address outside the array, which no scan would recognise.
 * Three passes of GCC do so across a call:
 *
 *   ivopts            rebases the variables of a loop, as to a - 1
 *   tree-ter          splits a[i - 1000], so that a + i is shared between two accesses
 *   schedule-insns2   moves half of such a sum to before a call
 *
 * CMake and pkg-config turn them off by flags, which also reach code that comes before this header,
 * and define LULL_NO_PRAGMA. So does the library for itself. Clang's pass is loop strength
 * reduction, and no pragma stops it alone. */
#ifndef LULL_INTERNAL_COMPILER_H
#define LULL_INTERNAL_COMPILER_H

#if (defined(__GNUC__) || defined(__clang__)) && defined(__OPTIMIZE__) && !defined(LULL_NO_PRAGMA)
#if defined(__clang__)
#pragma message "to keep pointers in sight, Lull has turned clang's optimiser off for this file; \
-mllvm -disable-lsr -DLULL_NO_PRAGMA is as safe, and leaves it on"
#pragma clang optimize off
#elif __GNUC__ < 12
/* There the pragma would undo flags such as -fno-strict-aliasing. */
#error "Before GCC 12, add -fno-ivopts -fno-tree-ter -fno-schedule-insns2 -DLULL_NO_PRAGMA"
#else
#pragma GCC optimize("no-ivopts", "no-tree-ter", "no-schedule-insns2")

/* Any such pragma forgets that -ffreestanding and -fno-builtin keep loops from becoming calls to
 * memset. A built-in shows them only until it is declared, so ask for two that rarely meet. */
#if !__has_builtin(memset) && !__has_builtin(cprojl)
#pragma GCC optimize("no-tree-loop-distribute-patterns")
#endif
#endif
#endif

#endif
