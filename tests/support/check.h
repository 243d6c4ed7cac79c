/* Checks for host tests. One that fails says where and why, and ends the process. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <lull.h>
#include <stdint.h>

#define FAIL(...) check_failed(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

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

#define CHECK_STATUS(call, status) check_status(__FILE__, __LINE__, #call, (call), (status))
#define CHECK_OK(call) CHECK_STATUS(call, LULL_OK)

/* Takes the caller's latest error. */
#define CHECK_ERROR(status) CHECK_STATUS(lull_take_error(), status)

/* The call returns NULL, 0 or false, and leaves `status` as the cause. */
#define CHECK_FAILS(call, status) (CHECK(!(call)), CHECK_ERROR(status))

/* The call returns `status`, and leaves it as the cause. */
#define CHECK_REFUSES(call, status) (CHECK_STATUS(call, status), CHECK_ERROR(status))

__attribute__((noreturn, format(printf, 3, 4))) void check_failed(const char *file, int line,
                                                                  const char *format, ...);
void check_status(const char *file, int line, const char *call, lull_status got,
                  lull_status wanted);

#endif
