#include "console.h"

#include "lock.h"

#include <hal/board.h>
#include <hal/smp.h>

static int margin;
static bool inside_line;

/* Not the kernel's lock, since Lull may print while it holds its own. */
static struct spinlock lock;

uintptr_t console_lock(void)
{
    return spin_lock(&lock);
}

void console_unlock(uintptr_t saved)
{
    spin_unlock(&lock, saved);
}

static void put(char c)
{
    for (int i = 0; !inside_line && i < margin; i++)
        board_put(' ');
    if (c == '\n')
        board_put('\r');
    board_put(c);
    inside_line = c != '\n';
}

static void put_text(const char *text, size_t limit)
{
    for (size_t i = 0; i < limit && text[i]; i++)
        put(text[i]);
}

static void put_number(unsigned long long value, unsigned base, size_t width, char padding)
{
    char digits[20];
    size_t count = 0;
    do {
        digits[count++] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    for (; width > count; width--)
        put(padding);
    while (count)
        put(digits[--count]);
}

/* A size_t is as wide as a long on every target. */
static unsigned long long take_unsigned(unsigned longs, va_list *arguments)
{
    if (longs == 2)
        return va_arg(*arguments, unsigned long long);
    return longs ? va_arg(*arguments, unsigned long) : va_arg(*arguments, unsigned);
}

static long long take_signed(unsigned longs, va_list *arguments)
{
    if (longs == 2)
        return va_arg(*arguments, long long);
    return longs ? va_arg(*arguments, long) : va_arg(*arguments, int);
}

static void put_signed(long long value, size_t width, char padding)
{
    if (value < 0)
        put('-');
    put_number(value < 0 ? -(unsigned long long)value : (unsigned long long)value, 10, width,
               padding);
}

/* Takes what follows a '%', and returns its last character. */
static const char *convert(const char *spec, va_list *arguments)
{
    const char padding = *spec == '0' ? '0' : ' ';
    size_t width = 0;
    size_t limit = SIZE_MAX;
    unsigned longs = 0;
    for (; *spec >= '0' && *spec <= '9'; spec++)
        width = width * 10 + (size_t)(*spec - '0');
    if (spec[0] == '.' && spec[1] == '*') {
        limit = (size_t)va_arg(*arguments, int);
        spec += 2;
    }
    for (; *spec == 'l' || *spec == 'z'; spec++)
        longs++;

    switch (*spec) {
    case 's':
        put_text(va_arg(*arguments, const char *), limit);
        break;
    case 'c':
        put((char)va_arg(*arguments, int));
        break;
    case 'd':
        put_signed(take_signed(longs, arguments), width, padding);
        break;
    case 'u':
    case 'x':
        put_number(take_unsigned(longs, arguments), *spec == 'u' ? 10 : 16, width, padding);
        break;
    case 'p':
        put_text("0x", SIZE_MAX);
        put_number((uintptr_t)va_arg(*arguments, void *), 16, 2 * sizeof(void *), '0');
        break;
    default:
        put(*spec);
    }
    return spec;
}

/* On one CPU a slow port does not keep interrupts waiting. */
void print_list(const char *format, va_list *arguments)
{
    const uintptr_t saved = MAX_CPUS > 1 ? console_lock() : 0;
    for (; *format; format++) {
        if (*format == '%')
            format = convert(format + 1, arguments);
        else
            put(*format);
    }
    if (MAX_CPUS > 1)
        console_unlock(saved);
}

void print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_list(format, &arguments);
    va_end(arguments);
}

void console_indent(int change)
{
    margin += change;
}

void console_reset(void)
{
    if (inside_line)
        put('\n');
    margin = 0;
}
