/* The records of a heap dump: the roots, then each bank chunk by chunk.
 *
 * Stored dumps must open for ever, so the numbers here are the format's own and never change. */
#include "../base/core.h"
#include "../memory/heap.h"
#include "dump_stream.h"
#include "walk.h"
#include <lull/cpu.h>
#include <lull/dump.h>

#define DUMP_VERSION 1

enum record {
    RECORD_ROOT = 0,
    RECORD_BANK = 1,
    RECORD_HEAP = 2,
    RECORD_SPACE = 3,
    RECORD_OBJECT = 4,
    RECORD_CONTENTS = 5,
    RECORD_LINK = 6,
    RECORD_ENTRY = 7
};

enum space_use {
    SPACE_FREE = 0,
    SPACE_RAW = 1,
    SPACE_HELD = 2,
    SPACE_UNREADABLE = 3
};

enum object_fate {
    FATE_OPEN = 0,
    FATE_PERMANENT = 1,
    FATE_GARBAGE = 2
};

_Static_assert(LINK_EXACT == 0 && LINK_GUESS == 1 && LINK_WEAK == 2, "a link's record holds these");

struct dump_order {
    struct walk walk;
    const struct lull_sink *sink;
    enum lull_dump_detail detail;
    bool stopped;
};

struct dump {
    struct walk walk;
    struct dump_stream stream;
    bool contents;
    const char *owner; /* of the last chunk */
    word holder;       /* where the last root or object starts */
};

static void dump_number(struct dump *dump, word number)
{
    lull_stream_number(&dump->stream, number);
}

static void dump_root(struct walk *walk, const struct root_place *root)
{
    struct dump *dump = (struct dump *)walk;
    dump->holder = root->start;
    dump_number(dump, RECORD_ROOT);
    lull_stream_name(&dump->stream, root->name ? root->name : lull_walk_root_name(root->kind));
    dump_number(dump, root->start);
    dump_number(dump, root->end);
    dump_number(dump, root->kind == ROOT_OPAQUE);
}

static void dump_entry(struct dump *dump, const struct link *link)
{
    dump_number(dump, RECORD_ENTRY);
    dump_number(dump, link->table);
    dump_number(dump, link->key);
    dump_number(dump, link->target.start);
}

static void dump_link(struct walk *walk, const struct link *link)
{
    struct dump *dump = (struct dump *)walk;
    if (link->key) {
        dump_entry(dump, link);
        return;
    }
    size_t item = link->item;
    if (!link->field && link->slot)
        item = (word)link->slot - dump->holder;
    granule from = granule_of(dump->holder);
    granule to = link->target.start;

    dump_number(dump, RECORD_LINK);
    dump_number(dump, link->strength);
    lull_stream_name(&dump->stream, link->field ? link->field : "");
    dump_number(dump, link->element + 1); /* NO_INDEX becomes 0 */
    dump_number(dump, item + 1);
    dump_number(dump, to >= from ? 2 * (to - from) : 2 * (from - to) - 1);
}

static void dump_space(struct dump *dump, size_t granules, enum space_use use)
{
    dump_number(dump, RECORD_SPACE);
    dump_number(dump, granules);
    dump_number(dump, use);
}

static enum object_fate fate_of(const struct object *object)
{
    if (object_is_permanent(object))
        return FATE_PERMANENT;
    return lull_walk_is_garbage(object) ? FATE_GARBAGE : FATE_OPEN;
}

static void dump_object(struct dump *dump, const struct object *object, size_t granules)
{
    enum object_fate fate = fate_of(object);
    dump->holder = (word)address_of(object->start);
    dump_number(dump, RECORD_OBJECT);
    dump_number(dump, granules);
    lull_stream_name(&dump->stream, lull_walk_type_name(object));
    dump_number(dump, fate);
    if (dump->contents) {
        dump_number(dump, RECORD_CONTENTS);
        lull_stream_bytes(&dump->stream, address_of(object->start),
                          min_of(lull_object_contents(object).bytes, granules * GRANULE_BYTES));
    }
    if (fate != FATE_GARBAGE)
        lull_walk_references(&dump->walk, object);
}

/* As in the statistics, a buffer is free, and Lull's other held memory is in use. */
static enum space_use use_of_hole(const struct bank *bank, granule start)
{
    const struct lull_heap *heap = lull_heap_numbered(*owner_of(bank, start));
    const struct lull_buffer *buffer = heap ? &heap->buffer : &lull_buffer;
    if (chunk_is_listed(bank, start) || (buffer->bank && buffer->start == start) ||
        (SEVERAL_CPUS && is_default_buffer(start)) || is_region_buffer(lull_core->regions, start))
        return SPACE_FREE;
    return *owner_of(bank, start) == RAW_OWNER ? SPACE_RAW : SPACE_HELD;
}

/* A role passes for a heap, so that every reader of this version shows it. */
static void dump_owner(struct dump *dump, const struct bank *bank, granule start)
{
    static const char *const roles[LULL_ROLES] = {"",      "(eden)",      "(survivor)",
                                                  "(old)", "(humongous)", ""};
    const struct lull_heap *heap = lull_heap_numbered(*owner_of(bank, start));
    const char *name =
        roles[min_of(role_of_chunk(lull_core->regions, bank, start), LULL_ROLE_UNMANAGED)];
    if (heap)
        name = heap->name ? heap->name : "(unnamed)";
    if (name == dump->owner || !(*name || *dump->owner))
        return;
    dump->owner = name;
    dump_number(dump, RECORD_HEAP);
    lull_stream_name(&dump->stream, name);
}

/* After a crash the side table may be in any state, so a chunk's end is checked before use. */
static void dump_chunks(struct dump *dump, struct bank *bank)
{
    granule end;
    for (struct object chunk = {bank, bank->low}; chunk.start < bank->end; chunk.start = end) {
        end = chunk_end(bank, chunk.start);
        if (end <= chunk.start || end > bank->end) {
            dump_space(dump, bank->end - chunk.start, SPACE_UNREADABLE);
            return;
        }
        dump_owner(dump, bank, chunk.start);
        if (chunk_is_object(bank, chunk.start))
            dump_object(dump, &chunk, end - chunk.start);
        else
            dump_space(dump, end - chunk.start, use_of_hole(bank, chunk.start));
    }
}

static void dump_bank(struct dump *dump, struct bank *bank)
{
    dump->owner = "";
    dump_number(dump, RECORD_BANK);
    dump_number(dump, bank->base);
    dump_number(dump, bank->size);
    dump_number(dump, (word)address_of(bank->floor));
    dump_space(dump, bank->low - bank->floor, SPACE_FREE);
    dump_chunks(dump, bank);
}

/* Its state lies below the stack pointer that the walk was given, so it is no root itself. */
static void dump_all(struct walk *walk)
{
    const struct dump_order *order = (const struct dump_order *)walk;
    struct dump dump;
    dump.walk.root = dump_root;
    dump.walk.link = dump_link;
    dump.walk.sp = walk->sp;
    dump.contents = order->detail == LULL_DUMP_CONTENTS;

    lull_stream_begin(&dump.stream, order->sink, DUMP_VERSION);
    dump_number(&dump, GRANULE_BYTES);
    dump_number(&dump, lull_core->config.page_size);
    dump_number(&dump, lull_core->counters.cycles);
    dump_number(&dump, order->stopped);
    lull_walk_roots(&dump.walk);
    for (struct bank *bank = lull_core->banks; bank; bank = bank->next)
        dump_bank(&dump, bank);
    lull_stream_end(&dump.stream);
}

static void dump_in_sight(void *arg, const void *sp)
{
    struct walk *walk = arg;
    walk->sp = sp;
    dump_all(walk);
}

static lull_status run_dump(const struct lull_sink *sink, enum lull_dump_detail detail,
                            bool stopped)
{
    if ((sink && !sink->write) || (size_t)detail > LULL_DUMP_CONTENTS)
        return lull_report(LULL_BAD_ARGUMENT);
    struct dump_order order;
    order.walk.root = NULL;
    order.walk.link = NULL;
    order.sink = sink;
    order.detail = detail;
    order.stopped = stopped;
    if (!stopped)
        return lull_walk_locked(&order.walk, dump_all);
    if (!lull_core)
        return lull_report(LULL_NOT_STARTED);
    lull_cpu_spill(dump_in_sight, &order.walk);
    return LULL_OK;
}

lull_status lull_dump(const struct lull_sink *sink, enum lull_dump_detail detail)
{
    return run_dump(sink, detail, false);
}

lull_status lull_dump_stopped(const struct lull_sink *sink, enum lull_dump_detail detail)
{
    return run_dump(sink, detail, true);
}
