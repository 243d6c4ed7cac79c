#include "line.h"

#include "../console.h"
#include "../thread.h"

#include <hal/board.h>

enum {
    CTRL_D = 4,
    CTRL_U = 21,
    ESCAPE = 27,
    DELETE = 127
};

static int next_byte(void)
{
    int byte;
    while ((byte = board_get()) < 0)
        thread_sleep(1);
    return byte;
}

/* An arrow or function key sends ESC, [ or O, any parameters, and a letter or ~. */
static int byte_after_escape(void)
{
    int byte = next_byte();
    if (byte != '[' && byte != 'O')
        return byte;
    while ((byte = next_byte()) >= ' ' && byte < '@')
        ;
    return byte < ' ' ? byte : next_byte();
}

/* Enter may arrive as CR, LF or both. */
static int next_key(void)
{
    static bool after_return;
    int byte = next_byte();
    if (byte == '\n' && after_return)
        byte = next_byte();
    while (byte == ESCAPE)
        byte = byte_after_escape();
    after_return = byte == '\r';
    return after_return ? '\n' : byte == '\t' ? ' ' : byte;
}

static size_t rub_out(size_t length, size_t count)
{
    for (; length && count; length--, count--)
        print("\b \b");
    return length;
}

/* What does not fit is still echoed and counted, so that backspace can bring the line back. */
enum line_result line_read(struct text *line)
{
    static char typed[LINE_MAX_LENGTH];
    size_t length = 0;
    int key;
    while ((key = next_key()) != '\n' && (key != CTRL_D || length)) {
        if (key == '\b' || key == DELETE) {
            length = rub_out(length, 1);
        } else if (key == CTRL_U) {
            length = rub_out(length, length);
        } else if (key >= ' ' && key < DELETE) {
            if (length < LINE_MAX_LENGTH)
                typed[length] = (char)key;
            length++;
            print("%c", key);
        }
    }
    print("\n");
    if (length > LINE_MAX_LENGTH)
        return LINE_TOO_LONG;
    *line = (struct text){typed, length};
    return key == CTRL_D ? LINE_END_OF_INPUT : LINE_READ;
}
