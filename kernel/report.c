#include "report.h"

#include "console.h"

static volatile unsigned failures; /* written under the console's lock */
static const char *skip_reason;

struct plan plan_begin(unsigned count)
{
    print("KTAP version 1\n1..%u\n", count);
    console_indent(2);
    return (struct plan){.count = count, .failures_before = failures};
}

void plan_result(struct plan *plan, struct text name)
{
    const bool passed = failures == plan->failures_before;
    console_indent(-2);
    print("%s %u %.*s", passed ? "ok" : "not ok", ++plan->reported, TEXT_ARGS(name));
    if (passed && skip_reason)
        print(" # SKIP %s", skip_reason);
    print("\n");
    if (plan->reported < plan->count)
        console_indent(2);
    plan->failures_before = failures;
    skip_reason = NULL;
}

static void fail_at(const char *file, int line, const char *format, va_list *arguments)
{
    const uintptr_t saved = console_lock();
    failures++;
    print("# failed: ");
    if (file)
        print("%s:%d: ", file, line);
    print_list(format, arguments);
    print("\n");
    console_unlock(saved);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_at(NULL, 0, format, &arguments);
    va_end(arguments);
}

void check_failed(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_at(file, line, format, &arguments);
    va_end(arguments);
}

bool anything_failed(void)
{
    return failures != 0;
}

void skip(const char *reason)
{
    skip_reason = reason;
}

unsigned failure_count(void)
{
    return failures;
}

void forgive_since(unsigned count)
{
    const uintptr_t saved = console_lock();
    failures = count;
    skip_reason = NULL;
    console_unlock(saved);
}
