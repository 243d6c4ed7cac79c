#include "../base/core.h"
#include "../smp/hooks.h"

static void enter_stage(struct round *round, enum stage stage)
{
    round->stage = stage;
    round->thread = lull_core->threads;
    round->extension = lull_core->extensions;
    round->part = 0;
    round->at = 0;
    round->restarts = 0;
}

static void begin_round(struct round *round)
{
    round->spoilt = false;
    round->unclean = round->first;
    compiler_fence(); /* a handler that runs from here on must spoil this round, not the last */
    lull_smp_begin_round(round);
    round->found_before = lull_core->marker.found;
    round->error = LULL_OK;
    round->bank = lull_core->banks;
    round->row = 0;
    round->root = lull_core->roots;
    enter_stage(round, round->first || round->strict ? ROOTS : PLAIN_OBJECTS);
    lull_core->counters.rounds++;
}

void lull_round_begin_first(struct round *round)
{
    round->strict = lull_core->config.strict;
    round->first = true;
    round->attempts = 0;
    begin_round(round);
}

bool lull_round_is_clean(const struct round *round)
{
    return round->strict && !round->unclean && lull_core->marker.found == round->found_before;
}

/* Lines up the next row's marked plain objects for a visit. */
static bool revisit_plain(struct round *round)
{
    struct bank *bank = round->bank;
    size_t number = lull_rowset_next(&bank->plain_rows, round->row);
    if (number == ROWSET_NONE) {
        round->row = 0;
        return !(round->bank = bank->next);
    }
    round->row = number + 1;

    granule at = numbered_row(bank, number);
    const struct row *row = row_of(bank, at);
    marker_line_up(&lull_core->marker, bank, at, row_plain(row) & row_marks(row), true);
    return false;
}

bool lull_round_extend(struct round *round)
{
    struct extension *extension = round->extension;
    if (!extension)
        return true;
    bool (*hook)(struct extension *, struct round *) = extension->clear;
    if (round->stage != CLEARING)
        hook = round->stage == SETTLING ? extension->settle : extension->scan_roots;
    if (!hook || hook(extension, round)) {
        round->extension = extension->next;
        round->part = round->at = 0;
    }
    return false;
}

void lull_round_begin_clearing(struct round *round)
{
    enter_stage(round, CLEARING);
}

static bool scan_stage(struct round *round)
{
    if (round->stage == PLAIN_OBJECTS)
        return revisit_plain(round);
    if (round->stage == ROOTS)
        return lull_roots_scan(round);
    return round->stage == THREADS ? lull_threads_scan(round) : lull_round_extend(round);
}

/* A round that can no longer end marking is still worth finishing if it is the first, or in strict
 * mode: what it finds, the next need not. */
static bool is_over(const struct round *round)
{
    if (round_holds(round))
        return false;
    return round->stage == ALL_VISITED || round->forced || !(round->first || round->strict);
}

/* Grey objects always come first. That work is never lost, however often the round is spoilt, and
 * it leaves the stack empty for the next piece. */
bool lull_round_mark(struct round *round, size_t budget)
{
    struct marker *marker = &lull_core->marker;
    if (round->spoilt && marker->visit.repeat)
        marker->visit.object = marker->visit.waiting = 0;

    while (lull_smp_drain(marker, budget)) {
        if (is_over(round)) {
            round->first = false;
            round->attempts++;
            begin_round(round);
        } else if (round->stage != ALL_VISITED) {
            if (scan_stage(round)) {
                enter_stage(round, (enum stage)(round->stage + 1));
                if (round->stage == SETTLING)
                    round->settled_at = marker_progress(marker);
            }
        } else if (round->settled_at != marker_progress(marker)) {
            enter_stage(round, SETTLING);
            round->settled_at = marker_progress(marker);
        } else {
            return true;
        }
        marker->work += STEP_WORK;
    }
    return false;
}
