/* Formatted output. The formats are those of kernel_panic. */
#ifndef KERNEL_CONSOLE_H
#define KERNEL_CONSOLE_H

#include <stdarg.h>
#include <stdint.h>

__attribute__((format(printf, 1, 2))) void print(const char *format, ...);
__attribute__((format(printf, 1, 0))) void print_list(const char *format, va_list *arguments);

/* Between these no other thread, handler or CPU prints. Pairs nest. */
uintptr_t console_lock(void);
void console_unlock(uintptr_t saved);

/* Moves the left margin by a number of spaces. */
void console_indent(int change);

/* Ends an unfinished line and drops the margin, for a last message. */
void console_reset(void);

#endif
