#include "print.h"
#include <lull/port.h>
#include <stdarg.h>

struct line {
    size_t length;
    char text[32];
};

static void flush(struct line *line)
{
    line->text[line->length] = '\0';
    line->length = 0;
    lull_port_log(line->text);
}

static void put(struct line *line, char c)
{
    if (line->length == sizeof line->text - 1)
        flush(line);
    line->text[line->length++] = c;
}

static void put_text(struct line *line, const char *text)
{
    while (*text)
        put(line, *text++);
}

static void put_number(struct line *line, word value, word base)
{
    char digits[3 * sizeof value];
    size_t count = 0;
    do {
        word rest = lull_divide(value, base);
        digits[count++] = "0123456789abcdef"[value - rest * base];
        value = rest;
    } while (value);
    while (count)
        put(line, digits[--count]);
}

void lull_log(const char *format, ...)
{
    struct line line;
    line.length = 0;
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            put(&line, *format);
        } else if (*++format == 's') {
            put_text(&line, va_arg(arguments, const char *));
        } else if (*format == 'p') {
            put_text(&line, "0x");
            put_number(&line, (word)va_arg(arguments, const void *), 16);
        } else {
            format++;
            put_number(&line, va_arg(arguments, size_t), 10);
        }
    }
    va_end(arguments);
    flush(&line);
}
