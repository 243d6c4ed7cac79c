/* Each of the usual mistakes in a port must get the right advice from lull_selftest. */
#include "faults.h"
#include "selftest.h"

#include <hal/cpu.h>
#include <lull/port.h>
#include <lull/roots.h>

WRAP(lull_port_log);
WRAP(lull_port_mask);
WRAP(lull_port_unmask);
WRAP(lull_port_hold);

extern const char lull_port_data_start[], lull_port_data_end[];
extern const char lull_port_bss_start[], lull_port_bss_end[];

static enum {
    SOUND,
    MASK_DOES_NOTHING,
    UNMASK_ALWAYS_ENABLES,
    HOLD_DOES_NOTHING,
    CEILING_TOO_LOW
} flaw;
static uintptr_t unmasked;
static struct lull_selftest_hooks hooks;
static bool highest_exists;

/* The start of the self-test's first comment, which is its advice. */
static struct {
    bool listening;
    bool inside_line;
    char text[80];
    size_t length;
} advice;

static void listen(char c)
{
    const bool started = advice.length || (c == '#' && !advice.inside_line);
    if (started && advice.length < sizeof(advice.text))
        advice.text[advice.length++] = (char)(c == '\n' ? ' ' : c);
    advice.inside_line = c != '\n';
}

void wrap_lull_port_log(const char *text)
{
    if (!advice.listening)
        real_lull_port_log(text);
    for (; advice.listening && *text; text++)
        listen(*text);
}

/* Handlers keep a sound mask, so that the kernel lives to report. */
uintptr_t wrap_lull_port_mask(void)
{
    return flaw == MASK_DOES_NOTHING && !cpu_in_handler() ? unmasked : real_lull_port_mask();
}

void wrap_lull_port_unmask(uintptr_t saved)
{
    real_lull_port_unmask(flaw == UNMASK_ALWAYS_ENABLES && !cpu_in_handler() ? unmasked : saved);
}

void wrap_lull_port_hold(enum lull_hold whom)
{
    if (flaw != HOLD_DOES_NOTHING && !(flaw == CEILING_TOO_LOW && highest_exists))
        real_lull_port_hold(whom);
}

/* From then on the hold fails, as one would that stops only the threads of the caller's priority.
 */
static bool spawn_highest(void (*body)(void *arg), void *arg)
{
    return highest_exists = selftest_hooks.spawn_highest(body, arg);
}

/* `culprit` is the register or section that the advice must name, if any. */
static void expect_advice(const char *culprit, const char *start)
{
    advice.length = 0;
    advice.listening = true;
    hooks.ticks = selftest_hooks.ticks;
    hooks.spawn = selftest_hooks.spawn;
    hooks.spawn_highest = spawn_highest;
    hooks.sleep = selftest_hooks.sleep;
    highest_exists = false;
    const lull_status status = lull_selftest(NULL, 0, &hooks);
    advice.listening = false;
    flaw = SOUND;

    const struct text said = {advice.text, advice.length};
    struct text rest = said;
    const bool right =
        text_take_prefix(&rest, "# ") &&
        (!culprit || (text_take_prefix(&rest, culprit) && text_take_prefix(&rest, ": "))) &&
        text_take_prefix(&rest, start);
    if (status != LULL_SELFTEST_FAILED || !right)
        fail("expected '%s' (%s), but got %s and '%.*s'", start, culprit ? culprit : "no culprit",
             lull_status_name(status), TEXT_ARGS(said));
}

TEST(diagnosis_of_a_register_left_out_of_the_spill)
{
    for (unsigned index = 0; index < lull_cpu_callee_saved_count; index++) {
        leave_out_when_collecting(index);
        expect_advice(lull_cpu_register_names[index],
                      "this register is lost when its thread collects");
    }
    leave_out_when_collecting(NO_REGISTER);
}

TEST(diagnosis_of_a_register_left_out_of_a_preempted_context)
{
    const unsigned indexes[] = {0, lull_cpu_callee_saved_count, lull_cpu_register_count - 1};
    for (size_t i = 0; i < LULL_COUNT(indexes); i++) {
        leave_out_when_preempted(indexes[i]);
        expect_advice(lull_cpu_register_names[indexes[i]],
                      "this register is lost when its thread is preempted");
    }
    leave_out_when_preempted(NO_REGISTER);
}

TEST(diagnosis_of_stack_bounds_that_are_too_short)
{
    struct lull_thread *self = lull_thread_current();
    const char *low = self->stack_low;
    const char *high = self->stack_high;
    self->stack_high = low + (high - low) / 4;
    expect_advice(NULL, "the stack bounds leave out the caller's frames");
    self->stack_high = high;
}

static void miss_section(const char *name, const char *start, const char *end)
{
    must_succeed(lull_remove_roots(start), "removing a section");
    expect_advice(name, "this data section is not registered");
    must_succeed(lull_add_root_range(start, (uintptr_t)end - (uintptr_t)start), "adding it again");
}

TEST(diagnosis_of_a_data_section_that_was_missed)
{
    miss_section(".data", lull_port_data_start, lull_port_data_end);
    miss_section(".bss", lull_port_bss_start, lull_port_bss_end);
}

TEST(diagnosis_of_a_mask_that_does_not_nest_or_does_not_mask)
{
    unmasked = lull_port_mask();
    lull_port_unmask(unmasked);
    flaw = UNMASK_ALWAYS_ENABLES;
    expect_advice(NULL, "lull_port_mask does not nest");
    flaw = MASK_DOES_NOTHING;
    expect_advice(NULL, "lull_port_mask does not mask");
}

TEST(diagnosis_of_a_hold_that_holds_nothing)
{
    flaw = HOLD_DOES_NOTHING;
    expect_advice(NULL, "lull_port_hold lets another heap thread run");
}

TEST(diagnosis_of_a_hold_that_fails_only_across_priorities)
{
    flaw = CEILING_TOO_LOW;
    expect_advice(NULL, "lull_port_hold lets a heap thread of a higher priority run");
}
