#include "command.h"

#include "console.h"
#include "report.h"

#include <lull/finalize.h>

#define HELP_COLUMN 14

/* Removes the words of `name`, if the line starts with them. */
static bool take_name(struct text *line, struct text name)
{
    for (struct text word; (word = text_take(&name, ' ')).length;)
        if (text_compare(word, text_take(line, ' ')))
            return false;
    return true;
}

static int compare_names(const struct command *a, const struct command *b)
{
    return text_compare(text_of(a->name), text_of(b->name));
}

/* The table is in the linker's order, and read-only. */
static const struct command *next_by_name(const struct command *last)
{
    const struct command *next = NULL;
    for (const struct command *command = first_command; command < commands_end; command++)
        if (command->help && (!last || compare_names(command, last) > 0) &&
            (!next || compare_names(command, next) < 0))
            next = command;
    return next;
}

/* Lists the commands that start with these words, and returns whether there are any. */
static bool list_commands(struct text words)
{
    bool any = false;
    for (const struct command *command = NULL; (command = next_by_name(command));) {
        struct text name = text_of(command->name);
        const size_t length = name.length;
        if (!take_name(&name, words))
            continue;
        print("# %s ", command->name);
        for (size_t column = length; column < HELP_COLUMN; column++)
            print(" ");
        print("%s\n", command->help);
        any = true;
    }
    return any;
}

/* The longest name wins, so that `demo leak` is not `demo` with an argument. */
void command_run(struct text line)
{
    const struct command *best = NULL;
    struct text arguments = line;
    for (const struct command *command = first_command; command < commands_end; command++) {
        struct text rest = line;
        if (take_name(&rest, text_of(command->name)) && rest.length < arguments.length) {
            best = command;
            arguments = rest;
        }
    }
    if (best) {
        best->run(text_take(&arguments, ';'));
        lull_run_finalizers(NULL, SIZE_MAX); /* the first thread owns the default heap's queue */
        return;
    }
    fail("there is no command '%.*s'; try 'help'", TEXT_ARGS(line));
    list_commands(text_take(&line, ' '));
}

bool no_arguments(struct text arguments)
{
    if (arguments.length)
        fail("'%.*s' is not expected here; try 'help'", TEXT_ARGS(arguments));
    return !arguments.length;
}

static void help(struct text arguments)
{
    if (!list_commands(arguments))
        fail("there is no command '%.*s'", TEXT_ARGS(arguments));
}
COMMAND("help", "[COMMAND]: list the commands", help);
