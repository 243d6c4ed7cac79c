/* Each of these is one call to the library, whose reports go to lull_port_log by default. */
#include "inspect.h"

#include "../command.h"
#include "../console.h"
#include "../memory.h"
#include "../report.h"
#include "line.h"

#include <lull/debug.h>
#include <lull/report.h>

static struct lull_profile profile;

void inspect_start(struct text commands)
{
    for (struct text command; (command = text_take(&commands, ';')).length;)
        if (text_take_prefix(&command, "shell") || text_take_prefix(&command, "stat"))
            must_succeed(lull_add_profile(&profile), "starting the profile");
}

bool succeeded(lull_status status)
{
    if (status != LULL_OK)
        fail("%s", lull_status_name(status));
    return status == LULL_OK;
}

static void stat_gc(struct text arguments)
{
    if (no_arguments(arguments))
        succeeded(lull_print_stats(NULL, &profile));
}
COMMAND("stat gc", "cycles and their causes, pauses, escalations and memory", stat_gc);

static void obj_list(struct text arguments)
{
    if (no_arguments(arguments))
        succeeded(lull_print_objects(NULL));
}
COMMAND("obj list", "count and bytes by type, largest first", obj_list);

static void obj_roots(struct text arguments)
{
    if (no_arguments(arguments))
        succeeded(lull_print_roots(NULL));
}
COMMAND("obj roots", "each root and its kind", obj_roots);

/* Out of line, so that the name is off the stack before the search begins. */
__attribute__((noinline)) static void *find_by_type(struct text type)
{
    char name[LINE_MAX_LENGTH + 1];
    if (type.length >= sizeof(name))
        return NULL;
    for (size_t i = 0; i < type.length; i++)
        name[i] = type.start[i];
    name[type.length] = '\0';
    return lull_find_by_type(name);
}

static void obj_why(struct text subject)
{
    uintptr_t address;
    if (!text_to_address(subject, &address) && !(address = (uintptr_t)find_by_type(subject))) {
        fail("'%.*s' is neither an address such as 0x1f0 nor the type of any object",
             TEXT_ARGS(subject));
        return;
    }
    const lull_status status = lull_print_why(NULL, (const void *)address);
    if (status == LULL_NOT_IN_HEAP)
        fail("%.*s is outside the heap", TEXT_ARGS(subject));
    else if (status == LULL_NOT_ALLOCATED)
        fail("there is no object at %.*s", TEXT_ARGS(subject));
    else
        succeeded(status);
}
COMMAND("obj why", "ADDRESS|TYPE: the path from a root to an object", obj_why);

static void obj_audit(struct text arguments)
{
    if (!no_arguments(arguments))
        return;
    if (lull_audit_statics())
        fail("static data points into the heap from outside the roots");
    else
        print("every static pointer lies in a root\n");
}
COMMAND("obj audit", "look for static pointers that lie in no root", obj_audit);

static void heap_map(struct text arguments)
{
    if (no_arguments(arguments))
        succeeded(lull_print_map(NULL));
}
COMMAND("heap map", "a picture of the pages", heap_map);

static void heap_verify(struct text arguments)
{
    if (no_arguments(arguments) && succeeded(lull_verify(NULL)))
        print("the heap is sound\n");
}
COMMAND("heap verify", "check every table, list and typed object", heap_verify);

static void heap_try(struct text arguments)
{
    size_t size;
    if (!text_to_size(arguments, &size)) {
        fail("heap try takes a size, such as 64K");
        return;
    }
    void *object = lull_alloc_data(size);
    if (object)
        print("%zu bytes fit\n", size);
    else
        lull_print_out_of_memory(NULL, size, lull_take_error());
    lull_free(object);
}
COMMAND("heap try", "SIZE: whether an allocation would succeed, and if not, why", heap_try);

static size_t bytes_used(void)
{
    struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    return stats.used;
}

static void gc_collect(struct text arguments)
{
    if (!no_arguments(arguments))
        return;
    const size_t before = bytes_used();
    lull_take_error();
    lull_collect();
    if (succeeded(lull_take_error()))
        print("%zu bytes were in use, and now %zu are\n", before, bytes_used());
}
COMMAND("gc collect", "reclaim everything that is unreachable", gc_collect);
