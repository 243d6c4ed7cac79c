#include "dump_stream.h"
#include "../base/print.h"
#include <lull/port.h>

enum {
    DIGIT_BITS = 5,
    DIGIT_VALUES = 1 << DIGIT_BITS
};

/* Lines are put together here, since lull_print would take more of a panic's stack. */
static void add_to_line(struct dump_stream *stream, const char *text)
{
    while (*text)
        stream->line[stream->length++] = *text++;
}

static void add_hex_to_line(struct dump_stream *stream, word value, unsigned digits)
{
    while (digits--)
        stream->line[stream->length++] = "0123456789abcdef"[value >> 4 * digits & 15];
}

static void begin_dump_line(struct dump_stream *stream)
{
    stream->length = 0;
    stream->lines++;
    add_to_line(stream, "@lull ");
    add_hex_to_line(stream, stream->lines, highest_bit(stream->lines) / 4 + 1);
    add_to_line(stream, " ");
    stream->full_length = stream->length + DUMP_LINE_DIGITS;
}

static void end_dump_line(struct dump_stream *stream)
{
    add_to_line(stream, " ");
    add_hex_to_line(stream, ~stream->crc, 8);
    add_to_line(stream, "\n");
    stream->line[stream->length] = '\0';
    if (stream->sink)
        stream->sink->write(stream->sink->arg, stream->line);
    else
        lull_port_log(stream->line);
}

void lull_stream_begin(struct dump_stream *stream, const struct lull_sink *sink, unsigned version)
{
    stream->sink = sink;
    stream->lines = 0;
    stream->crc = UINT32_MAX;
    stream->oldest_name = 0;
    for (unsigned slot = 0; slot < DUMP_NAME_SLOTS; slot++)
        ((const char *volatile *)stream->names)[slot] = NULL; /* volatile: there is no memset */
    lull_print(sink, "@lull dump %zu\n", (size_t)version);
    begin_dump_line(stream);
}

/* The CRC goes bit by bit: no console is fast enough to make a table worth its flash. */
static void put_digit(struct dump_stream *stream, char digit)
{
    if (stream->length == stream->full_length) {
        end_dump_line(stream);
        begin_dump_line(stream);
    }
    stream->line[stream->length++] = digit;
    stream->crc ^= (uint8_t)digit;
    for (unsigned bit = 0; bit < 8; bit++)
        stream->crc = stream->crc >> 1 ^ (stream->crc & 1 ? 0xEDB88320 : 0);
}

void lull_stream_number(struct dump_stream *stream, word number)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdef"  /* a number's last digit */
                                   "ghijklmnopqrstuvwxyz0123456789-_"; /* the others */
    for (; number >= DIGIT_VALUES; number >>= DIGIT_BITS)
        put_digit(stream, alphabet[DIGIT_VALUES + number % DIGIT_VALUES]);
    put_digit(stream, alphabet[number]);
}

READS_ANYTHING void lull_stream_bytes(struct dump_stream *stream, const void *start, size_t count)
{
    lull_stream_number(stream, count);
    for (size_t i = 0; i < count; i++)
        lull_stream_number(stream, ((const uint8_t *)start)[i]);
}

void lull_stream_name(struct dump_stream *stream, const char *name)
{
    for (word slot = 0; slot < DUMP_NAME_SLOTS; slot++) {
        if (stream->names[slot] == name) {
            lull_stream_number(stream, 2 * slot);
            return;
        }
    }
    word slot = stream->oldest_name++ % DUMP_NAME_SLOTS;
    stream->names[slot] = name;
    size_t length = 0;
    while (((const volatile char *)name)[length]) /* nor any strlen */
        length++;
    lull_stream_number(stream, 2 * slot + 1);
    lull_stream_bytes(stream, name, length);
}

void lull_stream_end(struct dump_stream *stream)
{
    put_digit(stream, '.');
    end_dump_line(stream);
}
