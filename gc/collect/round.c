#include "../base/core.h"

static void begin_round(struct round *round, enum stage stage)
{
    round->spoilt = false;
    compiler_fence(); /* a handler that runs from here on must spoil this round, not the last */
    round->error = LULL_OK;
    round->stage = stage;
    round->bank = lull_core->banks;
    round->row = 0;
    round->root = lull_core->roots;
    round->thread = lull_core->threads;
    round->part = 0;
    round->at = 0;
    lull_core->counters.rounds++;
}

void lull_round_begin_first(struct round *round)
{
    round->first = true;
    round->attempts = 0;
    begin_round(round, ROOTS); /* nothing is marked yet */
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

    struct visit *visit = &lull_core->marker.visit;
    visit->bank = bank;
    visit->row = numbered_row(bank, number);
    const struct row *row = row_of(bank, visit->row);
    visit->waiting = row_plain(row) & row_marks(row);
    visit->repeat = true;
    return false;
}

static bool scan_stage(struct round *round)
{
    if (round->stage == PLAIN_OBJECTS)
        return revisit_plain(round);
    if (round->stage == ROOTS)
        return lull_roots_scan(round);
    if (round->stage == THREADS)
        return lull_threads_scan(round);
    return !round->scan_listed || round->scan_listed(round);
}

/* Grey objects always come first. That work is never lost, however often the round is spoilt, and
 * it leaves the stack empty for the next piece. */
bool lull_round_mark(struct round *round, size_t budget)
{
    struct marker *marker = &lull_core->marker;
    if (round->spoilt && marker->visit.repeat)
        marker->visit.object = marker->visit.waiting = 0;

    while (lull_marker_drain(marker, budget)) {
        bool ended = round->stage == ALL_VISITED;
        if (round->spoilt && (ended || !round->first)) {
            round->first = false;
            round->attempts++;
            begin_round(round, PLAIN_OBJECTS);
        } else if (ended) {
            return true;
        } else if (scan_stage(round)) {
            round->stage++;
            round->thread = lull_core->threads;
        }
        marker->work += STEP_WORK;
    }
    return false;
}
