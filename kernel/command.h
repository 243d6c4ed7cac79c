/* What the command line can ask for. Any file that is linked into an image may add a command. */
#ifndef KERNEL_COMMAND_H
#define KERNEL_COMMAND_H

#include "text.h"

struct command {
    const char *name;                   /* one word or several */
    const char *help;                   /* NULL: not listed */
    void (*run)(struct text arguments); /* in the first thread; see "report.h" for how to fail */
};

/* The explicit alignment stops the compiler from padding the table. */
#define COMMAND(name, help, function)                                                           \
    __attribute__((used, section("kernel_commands"),                                            \
                   aligned(sizeof(void *)))) static const struct command function##_command = { \
        name, help, function}

extern const struct command first_command[] __asm__("__start_kernel_commands");
extern const struct command commands_end[] __asm__("__stop_kernel_commands");

/* Runs one command, given with its arguments. */
void command_run(struct text line);

/* Is true, or fails the command. */
bool no_arguments(struct text arguments);

#endif
