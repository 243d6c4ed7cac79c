/* The verifier: checks what the rest of Lull takes for granted. It trusts nothing that an overrun
 * or a write to freed memory could have changed. */
#include "../base/core.h"
#include "../base/print.h"
#include "../memory/heap.h"
#include "../object/layout.h"

static const char written_to[] = "free memory was written to";

struct audit {
    struct lull_tracer tracer;
    struct lull_fault *fault;
    size_t listed_holes; /* as the side table has them */
    size_t free;
};

static bool faulty(struct audit *audit, const char *what, granule where)
{
    audit->fault->what = what;
    audit->fault->where = address_of(where);
    return false;
}

/* The tiles know every place in an object, but only the ends of a long hole. */
static granule previous_start(const struct bank *bank, granule at)
{
    granule start;
    while (!(start = lull_chunk_around(bank, at)) && at - bank->low >= TILE_GRANULES)
        at -= TILE_GRANULES;
    return start;
}

static bool points_to_free_memory(word value)
{
    const struct bank *bank = lull_bank_of(granule_of(value));
    if (!bank)
        return false;
    granule start = previous_start(bank, granule_of(value));
    /* A field may point into raw pages, or at one of Lull's own records; both are held. */
    return start &&
           (chunk_is_listed(bank, start) || (lull_buffer.room && start == lull_buffer.start));
}

/* A field that points into free memory is what a missing barrier or an early lull_free leaves. */
static void check_field(struct lull_tracer *tracer, any_word *slot, word value)
{
    struct lull_fault *fault = ((struct audit *)tracer)->fault;
    if (!fault->type && points_to_free_memory(value)) {
        fault->what = "a field points into free memory";
        fault->where = slot ? slot : (const void *)value;
        fault->type = tracer->type->name ? tracer->type->name : "unnamed type";
        fault->field = tracer->field->name;
    }
}

static bool check_typed(struct audit *audit, const struct bank *bank, struct extent chunk)
{
    struct contents contents = type_word_read(&lull_core->types, chunk.start, chunk.end);
    if (!contents.type)
        return faulty(audit, "an object's type word is overwritten", chunk.start);
    /* Garbage ahead of the sweep may well point at what it has freed already. */
    bool known_dead = lull_core->phase >= LULL_CLEARING && chunk.start >= bank->swept &&
                      row_white(row_of(bank, chunk.start)) & bit_of(chunk.start);
    if (!known_dead)
        lull_layout_walk(&audit->tracer, check_field, address_of(chunk.start), &contents);
    return !audit->fault->type;
}

static bool check_object(struct audit *audit, const struct bank *bank, struct extent chunk)
{
    word marks = row_marks(row_of(bank, chunk.start)) & ~permanent_in_row(bank, chunk.start);
    bool starting = SEVERAL_CPUS && lull_core->phase == LULL_MARKING; /* `swept` lags behind it */
    if (!starting && chunk.start < bank->swept && marks & bit_of(chunk.start))
        return faulty(audit, "an object is still marked after the sweep", chunk.start);
    return chunk_kind(bank, chunk.start) != TYPED || check_typed(audit, bank, chunk);
}

/* Row by row, so as not to depend on what the tiles say. */
static granule next_start(const struct bank *bank, granule start)
{
    granule at = row_start(start);
    word starts = row_starts(row_of(bank, at)) & bits_above(start);
    while (!starts && at + ROW_GRANULES <= bank->end)
        starts = row_starts(row_of(bank, at += ROW_GRANULES));
    return starts ? at + lowest_bit(starts) : 0;
}

static bool check_chunk(struct audit *audit, const struct bank *bank, struct extent chunk)
{
    if (!chunk.end || chunk.end > bank->end)
        return faulty(audit, "a chunk runs past the end of its bank", chunk.start);
    /* A handler may just have cut an object from a buffer, which needs no tiles. */
    bool is_held = !chunk_is_object(bank, chunk.start) && !chunk_is_listed(bank, chunk.start);
    if (chunk.end - chunk.start > (is_held ? LONGEST_BUFFER : TILE_GRANULES - 1U) &&
        (chunk_end(bank, chunk.start) != chunk.end ||
         lull_chunk_around(bank, chunk.end - 1) != chunk.start))
        return faulty(audit, "a long chunk's tiles disagree with the side table", chunk.start);
    uint8_t owner = *owner_of(bank, chunk.start);
    bool in_region = owner == REGION_OWNER && lull_core->regions;
    if (owner != POOL_OWNER && owner != RAW_OWNER && !in_region && !lull_heap_numbered(owner))
        return faulty(audit, "a chunk belongs to no heap", chunk.start);
    if (chunk_is_object(bank, chunk.start))
        return check_object(audit, bank, chunk);
    if (!chunk_is_listed(bank, chunk.start))
        return true;

    audit->listed_holes++;
    audit->free += chunk.end - chunk.start;
    if (chunk_is_listed(bank, chunk.end) && *owner_of(bank, chunk.end) == owner)
        return faulty(audit, "two holes are neighbours", chunk.end);
    return true;
}

static bool check_bank(struct audit *audit, const struct bank *bank)
{
    if (!(row_starts(row_of(bank, bank->low)) & bit_of(bank->low)))
        return faulty(audit, "a bank's first chunk has no start", bank->low);
    for (granule at = row_start(bank->low); at < bank->end; at += ROW_GRANULES) {
        word stray = row_of(bank, at)->black & ~row_starts(row_of(bank, at));
        if (stray)
            return faulty(audit, "a mark is on no chunk's start", at + lowest_bit(stray));
    }
    audit->free += bank->low - bank->floor;
    for (struct extent chunk = {bank->low, 0}; chunk.start < bank->end; chunk.start = chunk.end) {
        chunk.end = next_start(bank, chunk.start);
        if (!check_chunk(audit, bank, chunk))
            return false;
    }
    return true;
}

static bool is_hole_of(granule hole, unsigned owner, unsigned size_class)
{
    const struct bank *bank = lull_bank_of(hole);
    return bank && chunk_is_listed(bank, hole) && *owner_of(bank, hole) == owner &&
           hole_class(chunk_end(bank, hole) - hole) == size_class;
}

/* Follows one list, and adds up its holes. */
static bool check_list(struct audit *audit, granule hole, unsigned owner, unsigned size_class,
                       size_t *granules)
{
    if (!is_hole_of(hole, owner, size_class))
        return faulty(audit, "a list of holes starts with something else", hole);
    for (granule next; hole; hole = next) {
        *granules += chunk_end(lull_bank_of(hole), hole) - hole;
        next = links_of(hole)->next;
        if (!audit->listed_holes-- || (next && !is_hole_of(next, owner, size_class)))
            return faulty(audit, written_to, hole);
        if (next && links_of(next)->previous != hole)
            return faulty(audit, written_to, next);
    }
    return true;
}

static bool check_holes(struct audit *audit, const struct holes *holes, unsigned owner)
{
    size_t granules = 0;
    for (unsigned size_class = 0; (size_class = lull_holes_next_class(holes, size_class + 1));) {
        if (!check_list(audit, holes->first[size_class], owner, size_class, &granules))
            return false;
    }
    return granules == holes->granules || faulty(audit, "a list of holes is cut short", 0);
}

static bool check_all(struct audit *audit)
{
    for (const struct bank *bank = lull_core->banks; bank; bank = bank->next) {
        if (!check_bank(audit, bank))
            return false;
    }
    for (const struct bank *bank = lull_core->banks; bank; bank = bank->next) {
        if (!check_holes(audit, &bank->holes, POOL_OWNER))
            return false;
    }
    const struct lull_heap *heap;
    for (unsigned owner = 1; (heap = lull_heap_numbered(owner)); owner++) {
        if (!check_holes(audit, &heap->holes, owner))
            return false;
    }
    if (lull_core->regions && !check_holes(audit, &lull_core->regions->holes, REGION_OWNER))
        return false;
    if (audit->listed_holes)
        return faulty(audit, "a hole is in no list", 0);
    return audit->free == lull_core->free || faulty(audit, "the count of free memory is wrong", 0);
}

lull_status lull_verify(struct lull_fault *fault)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    struct lull_fault unwanted;
    struct audit audit;
    audit.fault = fault = fault ? fault : &unwanted;
    audit.listed_holes = audit.free = 0;
    fault->what = fault->type = fault->field = NULL;
    fault->where = NULL;

    lull_lock();
    lull_stop_others();
    bool sound = check_all(&audit) && (!DEBUG_BUILD || lull_debug_verify(fault));
    lull_resume_others();
    lull_unlock();
    if (sound)
        return LULL_OK;
    lull_log("lull: %s, at %p", fault->what, fault->where);
    if (fault->type && fault->field)
        lull_log(" (%s, field %s)", fault->type, fault->field);
    lull_log("\n");
    return lull_report(LULL_CORRUPT);
}
