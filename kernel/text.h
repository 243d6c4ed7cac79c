/* Pieces of a constant string, such as the words of the command line. */
#ifndef KERNEL_TEXT_H
#define KERNEL_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text {
    const char *start;
    size_t length;
};

/* For "%.*s". */
#define TEXT_ARGS(text) (int)(text).length, (text).start

struct text text_of(const char *string);
bool text_equals(struct text text, const char *string);

/* Like strcmp. */
int text_compare(struct text a, struct text b);

/* Removes `prefix`, if the text starts with it. */
bool text_take_prefix(struct text *text, const char *prefix);

/* Removes the first piece that is not blank, with its separator, and returns it without the spaces
 * around it. The result is empty when none is left. */
struct text text_take(struct text *text, char separator);

/* Reads a decimal number with an optional K, M or G. False if it is none, or too large. */
bool text_to_size(struct text text, size_t *size);

/* The same for 0x and hexadecimal digits. */
bool text_to_address(struct text text, uintptr_t *address);

#endif
