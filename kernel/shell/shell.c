/* Takes commands from the console. A person sees a failure and tries again, so it fails no run. */
#include "../command.h"
#include "../console.h"
#include "../report.h"
#include "line.h"

static bool reading;

static void run_line(struct text line)
{
    for (struct text command; reading && (command = text_take(&line, ';')).length;)
        command_run(command);
}

static void shell(struct text arguments)
{
    if (!no_arguments(arguments))
        return;
    if (reading) {
        fail("this is the shell");
        return;
    }
    const unsigned failures = failure_count();
    console_indent(-2);
    print("Type 'help' for the commands, and 'exit' to leave.\n");
    for (reading = true; reading;) {
        print("lull> ");
        struct text line;
        const enum line_result result = line_read(&line);
        if (result == LINE_TOO_LONG)
            fail("a line may have %d characters at most", LINE_MAX_LENGTH);
        else
            run_line(line);
        reading &= result != LINE_END_OF_INPUT;
    }
    console_indent(2);
    forgive_since(failures);
}
COMMAND("shell", "take commands from the console", shell);

static void leave(struct text arguments)
{
    if (no_arguments(arguments))
        reading = false;
}
COMMAND("exit", "leave the shell", leave);
