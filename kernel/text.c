#include "text.h"

static void advance(struct text *text, size_t count)
{
    text->start += count;
    text->length -= count;
}

struct text text_of(const char *string)
{
    struct text text = {string, 0};
    while (string[text.length])
        text.length++;
    return text;
}

bool text_equals(struct text text, const char *string)
{
    return text_take_prefix(&text, string) && !text.length;
}

int text_compare(struct text a, struct text b)
{
    for (size_t i = 0; i < a.length && i < b.length; i++)
        if (a.start[i] != b.start[i])
            return a.start[i] - b.start[i];
    return (a.length > b.length) - (a.length < b.length);
}

bool text_take_prefix(struct text *text, const char *prefix)
{
    size_t length = 0;
    for (; prefix[length]; length++)
        if (length == text->length || text->start[length] != prefix[length])
            return false;
    advance(text, length);
    return true;
}

struct text text_take(struct text *text, char separator)
{
    while (text->length && (*text->start == ' ' || *text->start == separator))
        advance(text, 1);
    struct text piece = {text->start, 0};
    while (piece.length < text->length && piece.start[piece.length] != separator)
        piece.length++;
    advance(text, piece.length + (piece.length < text->length));
    while (piece.length && piece.start[piece.length - 1] == ' ')
        piece.length--;
    return piece;
}

bool text_to_size(struct text text, size_t *size)
{
    const size_t length = text.length;
    size_t value = 0;
    for (; text.length && *text.start >= '0' && *text.start <= '9'; advance(&text, 1)) {
        if (value > (SIZE_MAX - 9) / 10)
            return false;
        value = value * 10 + (size_t)(*text.start - '0');
    }
    if (text.length == length)
        return false;

    static const char *const units[] = {"", "K", "M", "G"};
    for (unsigned i = 0; i < sizeof(units) / sizeof(units[0]); i++) {
        if (text_equals(text, units[i]) && value <= SIZE_MAX >> (10 * i)) {
            *size = value << (10 * i);
            return true;
        }
    }
    return false;
}

static int hex_digit(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    const int letter = c | ('a' - 'A');
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

bool text_to_address(struct text text, uintptr_t *address)
{
    if (!text_take_prefix(&text, "0x") || !text.length)
        return false;
    for (*address = 0; text.length; advance(&text, 1)) {
        const int digit = hex_digit(*text.start);
        if (digit < 0 || *address > UINTPTR_MAX / 16)
            return false;
        *address = *address * 16 + (uintptr_t)digit;
    }
    return true;
}
