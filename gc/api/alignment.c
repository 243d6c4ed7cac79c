#include "alignment.h"
#include "../plan/incremental/cycle.h"

static struct {
    SHARED word all; /* a bit for each; changes with the mask held */
    SHARED unsigned epoch;
} alignments;

static word alignments_so_far(void)
{
    return alignments.epoch == lull_epoch ? alignments.all : 0;
}

void lull_note_alignment(size_t alignment)
{
    if (alignments_so_far() & alignment)
        return;
    word saved = mask();
    alignments.all = alignments_so_far() | alignment;
    alignments.epoch = lull_epoch;
    unmask(saved);
}

size_t lull_alignment_of(granule start)
{
    return (size_t)1 << highest_bit((alignments_so_far() & (start ^ (start - 1))) | 1);
}

bool lull_goes_tight(const struct request *request, size_t bytes)
{
    size_t page = lull_cycle.config.page_size;
    if (!is_started() || !bytes || bytes & (page - 1) || request->alignment < granule_of(page))
        return false;
    lull_make_tight(highest_bit(page));
    return true;
}
