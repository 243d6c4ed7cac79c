/* The checks of every test, in C or C++, on the host or a board.
 *
 * The program links one check_failed. That of check.c ends the process. The test kernel's and
 * tap.h's fail the test under way and return, so they define CHECK_CONTINUES first. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef CHECK_CONTINUES
__attribute__((noreturn))
#endif
__attribute__((format(printf, 3, 4))) void
check_failed(const char *file, int line, const char *format, ...);

/* What check.c prints before a failure. A program that keeps Lull's log defines this. */
const char *check_log(void);

#define FAIL(...) check_failed(__FILE__, __LINE__, __VA_ARGS__)

/* Its value is the condition's. */
#define CHECK(condition) check_result((condition) || (FAIL("%s", #condition), false))

/* A call, so that compilers let the value go unused. */
__attribute__((always_inline)) static inline bool check_result(bool holds)
{
    return holds;
}

/* For integers and pointers; a failure shows both values. */
#define CHECK_EQ(a, b) CHECK_ORDER(a, ==, b)
#define CHECK_LE(a, b) CHECK_ORDER(a, <=, b)
#define CHECK_LT(a, b) CHECK_ORDER(a, <, b)
#define CHECK_ORDER(a, order, b)                                                       \
    do {                                                                               \
        uintptr_t left_ = (uintptr_t)(a), right_ = (uintptr_t)(b);                     \
        if (!(left_ order right_))                                                     \
            FAIL("%s %s %s, with %zu and %zu", #a, #order, #b, (size_t)left_, right_); \
    } while (0)

/* Some programs are also built against another library than Lull. */
#if __has_include(<lull.h>)
#include <lull.h>

#define CHECK_STATUS(call, status) check_status(__FILE__, __LINE__, #call, (call), (status))
#define CHECK_OK(call) CHECK_STATUS(call, LULL_OK)

/* Takes the caller's latest error. */
#define CHECK_ERROR(status) CHECK_STATUS(lull_take_error(), status)

/* The call returns NULL, 0 or false, and leaves `status` as the cause. */
#define CHECK_FAILS(call, status) (CHECK(!(call)), CHECK_ERROR(status))

/* The call returns `status`, and leaves it as the cause. */
#define CHECK_REFUSES(call, status) (CHECK_STATUS(call, status), CHECK_ERROR(status))

static inline void check_status(const char *file, int line, const char *call, lull_status got,
                                lull_status wanted)
{
    if (got != wanted)
        check_failed(file, line, "%s gave %s, not %s", call, lull_status_name(got),
                     lull_status_name(wanted));
}
#endif

#endif
