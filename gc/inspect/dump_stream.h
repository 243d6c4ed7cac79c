/* Numbers and names, as the numbered and checksummed lines of a dump. See docs/dumps.md. */
#ifndef LULL_INSPECT_DUMP_STREAM_H
#define LULL_INSPECT_DUMP_STREAM_H

#include "../base/word.h"
#include <lull/sink.h>

enum {
    DUMP_LINE_DIGITS = 56,                        /* so that a line fits in 80 columns */
    DUMP_NAME_SLOTS = sizeof(word) * sizeof(word) /* few where stacks are small */
};

struct dump_stream {
    const struct lull_sink *sink;
    size_t lines;
    uint32_t crc; /* of all digits so far, inverted */
    unsigned length;
    unsigned full_length; /* once the line has all its digits */
    char line[sizeof "@lull " + 2 * sizeof(size_t) + DUMP_LINE_DIGITS + sizeof " 01234567\n"];

    /* The last few names written, which need not be spelt out again. */
    unsigned oldest_name;
    const char *names[DUMP_NAME_SLOTS];
};

void lull_stream_begin(struct dump_stream *stream, const struct lull_sink *sink, unsigned version);
void lull_stream_number(struct dump_stream *stream, word number);
void lull_stream_bytes(struct dump_stream *stream, const void *start, size_t count);
void lull_stream_name(struct dump_stream *stream, const char *name);
void lull_stream_end(struct dump_stream *stream);

#endif
