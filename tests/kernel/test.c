#include "test.h"

#include <lull/stats.h>

#define ATTEMPTS 4
#define WORDS_TO_WIPE 64

static bool is_chosen(const struct command *command, struct text prefix)
{
    for (size_t i = 0; i < prefix.length; i++)
        if (command->name[i] != prefix.start[i])
            return false;
    return !command->help;
}

static void test(struct text arguments)
{
    const struct text prefix = text_take(&arguments, ' ');
    unsigned count = 0;
    for (const struct command *command = first_command; command < commands_end; command++)
        count += is_chosen(command, prefix);
    if (!count) {
        fail("no test's name starts with '%.*s'", TEXT_ARGS(prefix));
        return;
    }

    struct plan plan = plan_begin(count);
    for (const struct command *command = first_command; command < commands_end; command++) {
        if (is_chosen(command, prefix)) {
            command->run(arguments);
            CHECK(lull_verify(NULL) == LULL_OK);
            plan_result(&plan, text_of(command->name));
        }
    }
}
COMMAND("test", "run the tests, or those whose names start with a word", test);

/* These two are calls of their own, so that the address stays in frames that can be wiped. */
__attribute__((noinline)) static uintptr_t make_and_hide(void *(*make)(void))
{
    return hide(must_exist(make(), "a test's object"));
}

__attribute__((noinline)) static bool look_up(uintptr_t hidden)
{
    return lull_base((void *)~hidden) != NULL;
}

uintptr_t make_hidden(void *(*make)(void))
{
    const uintptr_t hidden = make_and_hide(make);
    wipe_dead_stack();
    return hidden;
}

bool is_allocated(uintptr_t hidden)
{
    const bool allocated = look_up(hidden);
    wipe_dead_stack();
    return allocated;
}

__attribute__((noinline)) void wipe_dead_stack(void)
{
    uintptr_t words[WORDS_TO_WIPE];
    for (size_t i = 0; i < WORDS_TO_WIPE; i++)
        ((volatile uintptr_t *)words)[i] = 0;
}

bool holds_at_some_address(bool (*attempt)(unsigned arg), unsigned arg)
{
    /* An object that survives an attempt keeps its place, so the next lies elsewhere. */
    for (unsigned i = 0; i < ATTEMPTS; i++)
        if (attempt(arg))
            return true;
    return false;
}
