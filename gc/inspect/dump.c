/* The records of a heap dump: the roots, then each bank block by block.
 *
 * Stored dumps must open for ever, so the numbers here are the format's own and never change. */
#include "../base/print.h"
#include "../features/named_heap.h"
#include "../heap/cache.h"
#include "../plan/generational/space.h"
#include "../plan/incremental/cycle.h"
#include "../sync/context.h"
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
    SPACE_RESERVED = 2,
    SPACE_UNREADABLE = 3
};

enum object_fate {
    FATE_OPEN = 0,
    FATE_PERMANENT = 1,
    FATE_GARBAGE = 2
};

_Static_assert(LINK_EXACT == 0 && LINK_AMBIGUOUS == 1 && LINK_WEAK == 2,
               "a link's record holds these");

struct dump_request {
    struct walk walk;
    const struct lull_sink *sink;
    enum lull_dump_detail detail;
    bool stopped;
};

struct dump {
    struct walk walk;
    struct dump_stream stream;
    bool contents;
    const char *owner; /* of the last block */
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

/* As in the statistics, an allocation buffer or a cached object counts as free, and other reserved
 * blocks as used. */
static enum space_use use_of_non_object(const struct bank *bank, granule start)
{
    if (block_is_object(bank, start) || lull_block_is_unused(bank, start))
        return SPACE_FREE;
    return is_raw(owner_of(bank, start)) ? SPACE_RAW : SPACE_RESERVED;
}

/* A region's role is written as a heap's name, so that every reader of this version shows it. */
static void dump_owner(struct dump *dump, const struct bank *bank, granule start)
{
    static const char *const roles[LULL_ROLES] = {"",      "(eden)",      "(survivor)",
                                                  "(old)", "(humongous)", ""};
    const struct lull_heap *heap = heap_numbered(owner_of(bank, start));
    const char *name = roles[min_of(role_of_block(bank, start), LULL_ROLE_UNMANAGED)];
    if (owner_of(bank, start) == UNCOLLECTABLE_OWNER)
        name = "(uncollectable)";
    if (heap)
        name = heap->name ? heap->name : "(unnamed)";
    if (name == dump->owner || !(*name || *dump->owner))
        return;
    dump->owner = name;
    dump_number(dump, RECORD_HEAP);
    lull_stream_name(&dump->stream, name);
}

/* After a crash the side table may be in any state, so a block's end is checked before use. */
static void dump_blocks(struct dump *dump, struct bank *bank)
{
    granule end;
    for (struct object block = {bank, bank->floor}; block.start < bank->end; block.start = end) {
        end = block_end(bank, block.start);
        if (end <= block.start || end > bank->end) {
            dump_space(dump, bank->end - block.start, SPACE_UNREADABLE);
            return;
        }
        dump_owner(dump, bank, block.start);
        if (block_is_object(bank, block.start) && !lull_is_cached(bank, block.start))
            dump_object(dump, &block, end - block.start);
        else
            dump_space(dump, end - block.start, use_of_non_object(bank, block.start));
    }
}

static void dump_bank(struct dump *dump, struct bank *bank)
{
    dump->owner = "";
    dump_number(dump, RECORD_BANK);
    dump_number(dump, bank->base);
    dump_number(dump, bank->size);
    dump_number(dump, (word)address_of(bank->floor));

    dump_blocks(dump, bank);
}

/* Its state lies below the stack pointer that the walk was given, so it is no root itself. */
static void dump_all(struct walk *walk)
{
    const struct dump_request *request = (const struct dump_request *)walk;
    struct dump dump;
    dump.walk.root = dump_root;
    dump.walk.link = dump_link;
    dump.walk.sp = walk->sp;
    dump.contents = request->detail == LULL_DUMP_CONTENTS;

    lull_stream_begin(&dump.stream, request->sink, DUMP_VERSION);
    dump_number(&dump, GRANULE_BYTES);
    dump_number(&dump, lull_cycle.config.page_size);
    dump_number(&dump, lull_cycle.counters.cycles);
    dump_number(&dump, request->stopped);
    lull_walk_roots(&dump.walk);
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        dump_bank(&dump, bank);
    lull_stream_end(&dump.stream);
}

static void dump_from_spill(void *arg, const void *sp)
{
    struct walk *walk = arg;
    walk->sp = sp;
    dump_all(walk);
}

static lull_status run_dump(const struct lull_sink *sink, enum lull_dump_detail detail,
                            bool stopped)
{
    if (!is_sink(sink) || (size_t)detail > LULL_DUMP_CONTENTS)
        return lull_report(LULL_BAD_ARGUMENT);
    struct dump_request request;
    request.walk.root = NULL;
    request.walk.link = NULL;
    request.sink = sink;
    request.detail = detail;
    request.stopped = stopped;
    if (!stopped)
        return lull_walk_locked(&request.walk, dump_all);
    if (!is_started())
        return lull_report(LULL_NOT_STARTED);
    lull_cpu_spill(dump_from_spill, &request.walk);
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
