#include "command.h"

#include "console.h"
#include "report.h"

void command_run(struct text line)
{
    const struct text name = text_take(&line, ' ');
    for (const struct command *command = first_command; command < commands_end; command++) {
        if (text_equals(name, command->name)) {
            command->run(line);
            return;
        }
    }
    fail("there is no command '%.*s'; try 'help'", TEXT_ARGS(name));
}

static void help(struct text arguments)
{
    (void)arguments;
    for (const struct command *command = first_command; command < commands_end; command++)
        if (command->help)
            print("# %s: %s\n", command->name, command->help);
}
COMMAND("help", "list the commands", help);
