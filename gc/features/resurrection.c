#include "resurrection.h"
#include "../plan/incremental/cycle.h"
#include "../sync/context.h"
#include "../trace/extension.h"
#include "finalizer_record.h"

/* Listens to stores only while some finalizer runs. `running` has at most a few records for each
 * mutator; barriers on other CPUs read it with the mask held. */
static struct {
    struct extension extension;
    struct record_list running;
} resurrection;

/* A pre-finalizer can reach all of this cycle's garbage, and a finalizer only its own object. */
bool lull_is_dying(word address)
{
    if (!is_extended_by(&resurrection.extension) || !resurrection.extension.listening ||
        lull_port_in_handler())
        return false;
    if (in_callback())
        return lull_is_doomed(address);
    const struct bank *bank = lull_bank_of(granule_of(address));
    granule start = bank ? lull_block_around(bank, granule_of(address)) : 0;

    word saved = mask(); /* a barrier cannot take the lock */
    const struct finalizer_record *each =
        (const struct finalizer_record *)resurrection.running.first;
    while (each && (each->dead != start || each->runner != current_mutator()))
        each = (const struct finalizer_record *)each->record.next;
    unmask(saved);
    return each;
}

static bool undo_resurrection(struct extension *self, void *event)
{
    (void)self;
    const struct store *store = event;
    if (lull_is_dying((word)store->value) && !lull_is_dying((word)store->slot) &&
        !on_stack_of(current_mutator(), (const void *)store->slot)) {
        RELEASE(*(volatile any_word *)store->slot, 0);
        lull_port_log("lull: LULL_RESURRECTED: a finalizer stored a dead object; it is NULL now\n");
        lull_report(LULL_RESURRECTED);
    }
    return false;
}

static const struct extension_ops resurrection_ops = {
    .name = "resurrection check", .rank = RANK_FINALIZERS, .on[HOOK_STORED] = undo_resurrection};

void lull_finalizer_begin(struct finalizer_record *finalizer)
{
    ASSERT_LOCKED();
    if (!is_extended_by(&resurrection.extension)) {
        resurrection.running.first = NULL;
        lull_extend(&resurrection.extension, &resurrection_ops, hook_bit(HOOK_STORED));
    }
    word saved = exclude_other_cpus();
    finalizer->runner = current_mutator();
    lull_record_move(&finalizer->record, &resurrection.running);
    admit_other_cpus(saved);
    /* No handshake is needed: only the runner's own stores matter. */
    lull_listen(&resurrection.extension, hook_bit(HOOK_STORED), true);
}

void lull_finalizer_end(struct finalizer_record *finalizer)
{
    ASSERT_LOCKED();
    word saved = exclude_other_cpus();
    lull_record_move(&finalizer->record, NULL);
    admit_other_cpus(saved);
    lull_free_record(finalizer);
    if (!resurrection.running.first)
        lull_listen(&resurrection.extension, hook_bit(HOOK_STORED), false);
}

lull_status lull_check_addition(const void *address)
{
    return lull_is_dying((word)address) ? lull_report(LULL_RESURRECTED) : lull_check_thread();
}

lull_status lull_check_release(void)
{
    bool clears = lull_cycle.phase == LULL_CLEARING && !lull_port_in_handler() && in_callback();
    return clears ? LULL_OK : lull_check_thread();
}
