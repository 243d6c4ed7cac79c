/* The independent graph, and a map from addresses to shadows. */
#include "model.h"
#include <stdlib.h>

struct shadow *shadows[MOST_SHADOWS];
size_t shadow_count;

static struct shadow *map[ARENA_BYTES / GRANULE];

static struct shadow **map_entry(const void *address)
{
    return &map[(size_t)((const char *)address - arena) / GRANULE];
}

size_t shadow_reach(const struct shadow *shadow)
{
    return shadow->size - shadow->tight;
}

bool is_border(const void *address)
{
    if (model.config.no_spare_byte)
        return (uintptr_t)address % GRANULE == 0;
    return !SMALL_PLAN && (uintptr_t)address % LEAST_PAGE == 0;
}

/* The first tight object gives any other of whole pages the use of its spare byte. */
void check_size(const struct shadow *shadow, const void *inside)
{
    size_t size = lull_size(inside);
    if (size != shadow->size + 1 || shadow->form == TYPED || shadow->tight ||
        !is_border(shadow->address) || !is_border(shadow->address + size))
        CHECK_EQ(size, shadow->size);
}

struct shadow *shadow_at(const void *address)
{
    return *map_entry(address);
}

void evict_shadows(const char *start, size_t size)
{
    for (const char *at = start; at < start + size; at += GRANULE) {
        struct shadow *old = shadow_at(at);
        if (old && !old->dead)
            trace_shadows();
        if (old && !old->dead)
            FAIL("%zu bytes at %p overlap %zu reachable ones at %p", size, (const void *)start,
                 old->size, (void *)old->address);
        if (old)
            shadow_forget(old);
    }
}

void shadow_map(struct shadow *shadow)
{
    const struct bank *bank = bank_around(shadow->address);
    CHECK(are_one_bank(bank, bank_around(shadow->address + shadow_reach(shadow))));
    evict_shadows(shadow->address, shadow_reach(shadow) + 1);
    struct shadow **last = map_entry(shadow->address + shadow_reach(shadow));
    for (struct shadow **entry = map_entry(shadow->address); entry <= last; entry++)
        *entry = shadow;
}

void shadow_unmap(const struct shadow *shadow)
{
    struct shadow **last = map_entry(shadow->address + shadow_reach(shadow));
    for (struct shadow **entry = map_entry(shadow->address); entry <= last; entry++) {
        if (*entry == shadow)
            *entry = NULL;
    }
}

struct shadow *shadow_add(void *address, size_t size, enum form form)
{
    size_t words = form == DATA || form == RAW_PAGES ? 0 : size / WORD;
    struct shadow *shadow = malloc(sizeof *shadow + words * WORD + size);
    CHECK(shadow && shadow_count < MOST_SHADOWS);
    *shadow = (struct shadow){.address = address, .size = size, .form = form};
    shadow->tight = form >= RAW_PAGES || lull_base(shadow->address + size) != address;
    shadow->targets = memset(shadow + 1, 0, words * WORD);
    shadow->copy = memcpy(shadow->targets + words, address, size);
    if (form <= RAW_PAGES)
        shadow_map(shadow);
    shadow->index = shadow_count;
    shadows[shadow_count++] = shadow;
    return shadow;
}

void shadow_link(struct shadow *holder, size_t word, struct shadow *target)
{
    struct shadow *old = holder->targets[word];
    if (old) {
        old->holders--;
        holder->links--;
    }
    if (target) {
        target->holders++;
        holder->links++;
    }
    holder->targets[word] = target;
}

void shadow_bury(struct shadow *shadow)
{
    if (shadow->noted && !shadow->dead)
        TELL_FEATURES(bury, shadow);
    for (size_t word = 0; shadow->links; word++)
        shadow_link(shadow, word, NULL);
    shadow->dead = shadow->lost = true;
    shadow->trace = model.traces;
}

void shadow_forget(struct shadow *shadow)
{
    if (shadow->noted)
        TELL_FEATURES(forget, shadow);
    shadow_bury(shadow);
    CHECK_EQ(shadow->holders, 0);
    if (shadow->lingering) {
        model.lingering--;
        doubt();
    }
    if (shadow->form <= RAW_PAGES)
        shadow_unmap(shadow);
    shadows[shadow->index] = shadows[--shadow_count];
    shadows[shadow->index]->index = shadow->index;
    free(shadow);
}

static struct shadow *waiting[MOST_SHADOWS];
static size_t waiting_count;

bool is_reached(const struct shadow *shadow)
{
    return shadow->trace == model.traces;
}

void reach(struct shadow *shadow)
{
    if (!is_reached(shadow)) {
        shadow->trace = model.traces;
        waiting[waiting_count++] = shadow;
    }
}

static void reach_targets(const struct shadow *shadow)
{
    struct shadow *const *target = shadow->targets;
    for (size_t left = shadow->links; left; target++) {
        if (*target) {
            reach(*target);
            left--;
        }
    }
}

static void drain_waiting(void)
{
    while (waiting_count) {
        reach_targets(waiting[--waiting_count]);
        if (!waiting_count)
            TELL_FEATURES(reach, );
    }
}

bool has_strict_type(const struct shadow *shadow)
{
    return shadow->shape && shadow->shape->type->strict_finalizers;
}

void mark_shadows(void)
{
    model.traces++;
    for (size_t i = 0; i < shadow_count; i++) {
        if ((shadows[i]->form >= RAW_PAGES && shadows[i]->form <= CONTEXT) ||
            shadows[i]->permanent || shadows[i]->uncollectable)
            reach(shadows[i]);
    }
    drain_waiting();

    for (size_t i = 0; i < shadow_count; i++) {
        struct shadow *shadow = shadows[i];
        shadow->lost |= !is_reached(shadow);
        if ((shadow->finalizer || shadow->prefinalizer) && !has_strict_type(shadow))
            reach(shadow);
    }
    drain_waiting();
}

void trace_shadows(void)
{
    mark_shadows();
    for (size_t i = 0; i < shadow_count; i++) {
        struct shadow *shadow = shadows[i];
        if (!shadow->dead && !is_reached(shadow)) {
            shadow_bury(shadow);
            shadow->trace--;
        }
    }
}
