#include "print.h"
#include <lull/port.h>
#include <stdarg.h>

struct line {
    const struct lull_sink *sink;
    size_t length;
    char text[32];
};

static void flush(struct line *line)
{
    line->text[line->length] = '\0';
    line->length = 0;
    if (line->sink)
        line->sink->write(line->sink->arg, line->text);
    else
        lull_port_log(line->text);
}

static void put(struct line *line, char c)
{
    if (line->length == sizeof line->text - 1)
        flush(line);
    line->text[line->length++] = c;
}

static void put_padding(struct line *line, size_t used, size_t width, char padding)
{
    for (; used < width; used++)
        put(line, padding);
}

static void put_text(struct line *line, const char *text, size_t width)
{
    size_t length = 0;
    while (text[length])
        put(line, text[length++]);
    put_padding(line, length, width, ' ');
}

static void put_number(struct line *line, uint64_t value, bool hex, size_t width, char padding)
{
    char digits[20];
    size_t count = 0;
    do {
        uint64_t rest = hex ? value >> 4 : lull_divide_long(value, 10);
        digits[count++] = "0123456789abcdef"[(uint32_t)value - (uint32_t)rest * (hex ? 16 : 10)];
        value = rest;
    } while (value);
    put_padding(line, count, width, padding);
    while (count)
        put(line, digits[--count]);
}

/* Takes what follows a '%', and returns its last character. */
static const char *put_argument(struct line *line, const char *spec, va_list *arguments)
{
    char padding = *spec == '0' ? '0' : ' ';
    size_t width = 0;
    for (spec += *spec == '-'; *spec >= '0' && *spec <= '9'; spec++)
        width = width * 10 + (size_t)(*spec - '0');

    if (*spec == 's') {
        put_text(line, va_arg(*arguments, const char *), width);
    } else if (*spec == 'p') {
        put_text(line, "0x", 0);
        put_number(line, (word)va_arg(*arguments, const void *), true, 0, padding);
    } else if (*spec == 'z') {
        put_number(line, va_arg(*arguments, size_t), *++spec == 'x', width, padding);
    } else if (*spec == 'l') {
        spec += 2;
        put_number(line, va_arg(*arguments, unsigned long long), *spec == 'x', width, padding);
    } else {
        put(line, (char)(*spec == 'c' ? va_arg(*arguments, int) : *spec));
    }
    return spec;
}

void lull_print(const struct lull_sink *sink, const char *format, ...)
{
    struct line line;
    line.sink = sink;
    line.length = 0;
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format == '%')
            format = put_argument(&line, format + 1, &arguments);
        else
            put(&line, *format);
    }
    va_end(arguments);
    flush(&line);
}
