#include "text.h"

#include <stdint.h>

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
