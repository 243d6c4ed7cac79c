/* The verifier: checks what the rest of Lull takes for granted. It trusts nothing that an overrun
 * or a write to freed memory could have changed. */
#include "verify.h"
#include "../base/print.h"
#include "../heap/cache.h"
#include "../plan/incremental/cycle.h"
#include "../plan/incremental/world.h"
#include "../plan/plan.h"
#include "../sync/context.h"
#include "../trace/layout.h"
#include "survey.h"

static const char written_to[] = "free memory was written to";

struct audit {
    struct survey survey;
    bool sound;
    bool suspects; /* a field points into free memory, in what may be garbage */
    bool surveyed; /* so what is reachable is black */
    struct lull_fault *fault;
    size_t free_blocks; /* as the side table has them */
    size_t free;
};

/* On a frame below the spill, since the survey would take what it holds for roots. */
struct field_check {
    struct lull_tracer tracer;
    struct audit *audit;
};

static bool faulty(struct audit *audit, const char *what, granule where)
{
    audit->fault->what = what;
    audit->fault->where = address_of(where);
    return false;
}

static bool points_to_free_memory(word value)
{
    const struct bank *bank = lull_bank_of(granule_of(value));
    if (!bank)
        return false;
    granule start = lull_block_around_any(bank, granule_of(value));
    /* A field may point into a reserved block, such as raw pages, unless that is a buffer. */
    return start &&
           (block_is_free(bank, start) || (lull_buffer.room && start == lull_buffer.start) ||
            (block_is_object(bank, start) && lull_is_cached(bank, start)));
}

/* A field that points into free memory is what a missing barrier or an early lull_free leaves. */
static void check_field(struct lull_tracer *tracer, any_word *slot, word value)
{
    struct audit *audit = ((struct field_check *)tracer)->audit;
    struct lull_fault *fault = audit->fault;
    if (fault->type || field_is_ambiguous(tracer->field) || !points_to_free_memory(value))
        return;
    audit->suspects = true;
    if (audit->surveyed) {
        fault->what = "a field points into free memory";
        fault->where = slot ? slot : (const void *)value;
        fault->type = tracer->type->name ? tracer->type->name : "unnamed type";
        fault->field = tracer->field->name;
    }
}

static void check_fields(struct audit *audit, granule start, const struct contents *contents)
{
    struct field_check check;
    check.audit = audit;
    lull_layout_walk(&check.tracer, check_field, address_of(start), contents);
}

static bool check_typed(struct audit *audit, const struct bank *bank, struct extent block)
{
    struct contents contents = type_word_read(&lull_types, block.start, block.end);
    if (!contents.type)
        return faulty(audit, "an object's type word is overwritten", block.start);
    /* Garbage ahead of the sweep may well point at what it has freed already. */
    bool known_dead = lull_cycle.phase >= LULL_CLEARING && block.start >= bank->swept &&
                      row_white(row_of(bank, block.start)) & bit_of(block.start);
    if (!known_dead)
        check_fields(audit, block.start, &contents);
    return true;
}

static bool check_object(struct audit *audit, const struct bank *bank, struct extent block)
{
    word marks = row_marks(row_of(bank, block.start)) & ~immortals_in_row(bank, block.start);
    bool starting = SEVERAL_CPUS && lull_cycle.phase == LULL_MARKING; /* `swept` lags behind it */
    if (!starting && block.start < bank->swept && marks & bit_of(block.start))
        return faulty(audit, "an object is still marked after the sweep", block.start);
    return block_kind(bank, block.start) != TYPED || check_typed(audit, bank, block);
}

/* Row by row, so as not to depend on what the tiles say. */
static granule next_start(const struct bank *bank, granule start)
{
    granule at = row_start(start);
    word starts = row_starts(row_of(bank, at)) & bits_above(start);
    while (!starts && at + ROW_GRANULES <= bank->end)
        starts = row_starts(row_of(bank, at = next_row(bank, at)));
    return starts ? at + lowest_bit(starts) : 0;
}

static bool check_block(struct audit *audit, const struct bank *bank, struct extent block)
{
    if (!block.end || block.end > bank->end)
        return faulty(audit, "a chunk runs past the end of its bank", block.start);
    /* A handler may just have shortened a buffer, which does not update the tile index. */
    bool is_reserved = !block_is_object(bank, block.start) && !block_is_free(bank, block.start);
    if (block.end - block.start > (is_reserved ? LONGEST_BUFFER : TILE_GRANULES - 1U) &&
        (block_end(bank, block.start) != block.end ||
         lull_block_around(bank, block.end - 1) != block.start))
        return faulty(audit, "a long chunk's tiles disagree with the side table", block.start);
    uint8_t owner = owner_of(bank, block.start);

    if (owner != POOL_OWNER && !is_raw(owner) && !lull_space_of(owner))
        return faulty(audit, "a chunk belongs to no heap", block.start);
    if (block_is_object(bank, block.start))
        return check_object(audit, bank, block);
    if (!block_is_free(bank, block.start))
        return true;

    audit->free_blocks += !is_wild(bank, block.start, block.end);
    audit->free += block.end - block.start;
    if (block_is_free(bank, block.end) && owner_of(bank, block.end) == owner)
        return faulty(audit, "two holes are neighbours", block.end);
    return true;
}

static bool check_bank(struct audit *audit, const struct bank *bank)
{
    if (!(row_starts(row_of(bank, bank->floor)) & bit_of(bank->floor)))
        return faulty(audit, "a bank's first chunk has no start", bank->floor);
    for (granule at = first_row(bank); at < bank->end; at = next_row(bank, at)) {
        word stray = row_of(bank, at)->black & ~row_starts(row_of(bank, at));
        if (stray)
            return faulty(audit, "a mark is on no chunk's start", at + lowest_bit(stray));
    }
    for (struct extent block = {bank->floor, 0}; block.start < bank->end; block.start = block.end) {
        block.end = next_start(bank, block.start);
        if (!check_block(audit, bank, block))
            return false;
    }
    return true;
}

static bool is_free_block_of(granule block, unsigned owner, unsigned size_class)
{
    struct bank *bank = lull_bank_of(block);
    return bank && block_is_free(bank, block) && owner_of(bank, block) == owner &&
           class_in(lists_at(space_at(bank, block), bank, block), block_end(bank, block) - block) ==
               size_class;
}

/* Follows one list, and adds up its free blocks. */
static bool check_list(struct audit *audit, granule block, unsigned owner, unsigned size_class,
                       size_t *granules)
{
    if (!is_free_block_of(block, owner, size_class))
        return faulty(audit, "a list of holes starts with something else", block);
    for (granule next; block; block = next) {
        size_t length = block_end(lull_bank_of(block), block) - block;
        if (LISTS_KNOW_LENGTHS && length >= EXACT_CLASSES && links_of(block)->length != length)
            return faulty(audit, written_to, block);
        *granules += length;
        next = links_of(block)->next;
        if (!audit->free_blocks-- || (next && !is_free_block_of(next, owner, size_class)))
            return faulty(audit, written_to, block);
        if (next && links_of(next)->previous != block)
            return faulty(audit, written_to, next);
    }
    return true;
}

static bool check_free_lists(struct audit *audit, const struct free_lists *lists, unsigned owner)
{
    size_t granules = 0;
    for (unsigned size_class = 0; (size_class = next_size_class(lists, size_class + 1));) {
        if (!check_list(audit, lists->first[size_class], owner, size_class, &granules))
            return false;
    }
    return granules == lists->granules || faulty(audit, "a list of holes is cut short", 0);
}

/* Its length; or 0 if that list is no place for it. */
static size_t cached_length(granule block, size_t list)
{
    const struct bank *bank = lull_bank_of(block);
    if (!bank)
        return 0;
    if (list == CACHED_PAGES)
        return is_raw(owner_of(bank, block)) ? granule_of(lull_cycle.config.page_size) : 0;
    size_t granules = block_is_object(bank, block) ? block_end(bank, block) - block : 0;
    return granules && cache_list_for(granules, block_kind(bank, block)) == list ? granules : 0;
}

/* The count also shows a damaged list that an allocation has dropped since. */
static bool check_cache(struct audit *audit, const struct cache *cache)
{
    size_t left = granules_in_cache(cache);
    for (size_t list = 0; list < CACHE_LISTS; list++) {
        for (granule block = cache->first[list]; block; block = cached_at(block)->next) {
            size_t granules = cached_length(block, list);
            if (granules - 1 >= left || !is_sealed(block))
                return faulty(audit, written_to, block);
            left -= granules;
        }
    }
    return !left || faulty(audit, written_to, 0);
}

static bool check_caches(struct audit *audit)
{
    struct extension *caches = lull_extension_with(TRAIT_HAS_CACHE);
    const bool was_open = any_has_trait(TRAIT_CACHE_IS_OPEN);
    bool sound = true;
    if (SEVERAL_CPUS)
        lull_world_hold_handlers();
    else /* handlers leave a closed cache alone, and need not wait */
        lull_set_trait(caches, TRAIT_CACHE_IS_OPEN, false);
    for (struct cpu *cpu = first_cpu(); cpu && sound; cpu = next_cpu(cpu))
        sound = check_cache(audit, cache_of(cpu));
    if (SEVERAL_CPUS)
        lull_world_release_handlers();
    else
        lull_set_trait(caches, TRAIT_CACHE_IS_OPEN, was_open);
    return sound;
}

static bool check_all(struct audit *audit)
{
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        if (!check_bank(audit, bank))
            return false;
    }
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        if (!check_free_lists(audit, &bank->lists[SMALL_SIDE], POOL_OWNER) ||
            !check_free_lists(audit, &bank->lists[LARGE_SIDE], POOL_OWNER))
            return false;
    }
    for (unsigned owner = 1; owner <= LAST_SPACE; owner++) {
        const struct space *space = lull_space_of((uint8_t)owner);
        if (space && !check_free_lists(audit, &space->lists, (uint8_t)owner))
            return false;
    }
    if (any_has_trait(TRAIT_HAS_CACHE) && !check_caches(audit))
        return false;
    if (audit->free_blocks)
        return faulty(audit, "a hole is in no list", 0);
    return audit->free == lull_pool.free + lull_pool.aside ||
           faulty(audit, "the count of free memory is wrong", 0);
}

static bool is_strong(struct survey *survey, const struct link *link)
{
    (void)survey;
    return link->strength != LINK_WEAK;
}

/* Garbage may well point at what was freed by hand. The survey needs the marks to itself, and if a
 * cycle cannot end, nothing is known. */
static bool check_reachable_fields(struct audit *audit)
{
    if (lull_cycle.phase != LULL_RESTING) {
        lull_world_resume(); /* a pre-finalizer may need a lock that a stopped mutator holds */
        lull_plan_collect(true);
        lull_world_stop();
    }
    if (lull_cycle.phase != LULL_RESTING)
        return true;

    audit->survey.follows = is_strong;
    lull_survey(&audit->survey);
    audit->surveyed = true;
    struct object object;
    for (walk_rewind(&object); !audit->fault->type && lull_walk_next(&object);) {
        struct contents contents = lull_object_contents(&object);
        if (contents.type && row_of(object.bank, object.start)->black & bit_of(object.start))
            check_fields(audit, object.start, &contents);
    }
    lull_survey_erase();
    return !audit->fault->type;
}

static void run_audit(struct walk *walk)
{
    struct audit *audit = (struct audit *)walk;
    audit->sound = check_all(audit) && (!DEBUG_BUILD || lull_debug_verify(audit->fault)) &&
                   (!audit->suspects || check_reachable_fields(audit));
}

lull_status lull_verify(struct lull_fault *fault)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    struct lull_fault unwanted;
    struct audit audit;
    zero_words(&audit, sizeof audit); /* the survey scans this frame too */
    audit.fault = fault = fault ? fault : &unwanted;
    fault->what = fault->type = fault->field = NULL;
    fault->where = NULL;

    lull_walk_locked(&audit.survey.walk, run_audit);
    if (audit.sound)
        return LULL_OK;
    lull_log("lull: %s, at %p", fault->what, fault->where);
    if (fault->type && fault->field)
        lull_log(" (%s, field %s)", fault->type, fault->field);
    lull_log("\n");
    return lull_report(LULL_CORRUPT);
}
