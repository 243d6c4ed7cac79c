#include "ending.h"

/* The endings that are running, at most a few for each thread. It means something only while the
 * core's `deathwatch` is set. Barriers on other CPUs read it, with the mask held. */
static struct notes running;

lull_status lull_ending_set(const struct feature_model *model, void *object,
                            void (*run)(void *object))
{
    void *volatile in_sight = object;
    lull_status status = lull_check_addition(object);
    if (status != LULL_OK)
        return status;
    struct endings *endings = lull_feature_start(model);
    if (!endings)
        return reported_error();

    granule start;
    lull_lock();
    if ((status = lull_note_subject(in_sight, &start)) == LULL_OK && !run) {
        lull_ending_forget(&endings->feature.extension, NULL, start);
    } else if (status == LULL_OK) {
        struct ending *ending = (struct ending *)lull_note_make(
            &endings->feature, &endings->waiting, start, sizeof *ending);
        if (ending)
            ending->run = run;
        else
            status = reported_error();
    }
    lull_unlock();
    return lull_report(status);
}

void lull_ending_forget(struct extension *self, struct bank *bank, granule start)
{
    (void)bank;
    struct feature *feature = (struct feature *)self;
    struct note *note = lull_note_find(feature, NULL, start);
    if (note)
        lull_note_drop(feature, note);
}

struct ending *lull_ending_next(struct endings *endings, struct round *round)
{
    struct ending *ending = (struct ending *)notes_next_to_clear(&endings->waiting, round);
    if (ending && is_white(ending->note.object)) {
        ending->dead = ending->note.object;
        lull_note_unindex(&endings->feature, &ending->note);
        lull_core->marker.work += 2 * SEARCH_WORK;
    }
    return ending;
}

/* A pre-finalizer can reach all of this cycle's garbage, and a finalizer only its own object. */
static bool is_dying_here(word address)
{
    if (lull_port_in_handler())
        return false;
    if (in_callback())
        return lull_is_doomed(address);
    const struct bank *bank = lull_bank_of(granule_of(address));
    granule start = bank ? lull_chunk_around(bank, granule_of(address)) : 0;

    word saved = mask(); /* a barrier cannot take the lock */
    const struct ending *ending = (const struct ending *)running.first;
    while (ending && (ending->dead != start || ending->runner != current_thread()))
        ending = (const struct ending *)ending->note.next;
    unmask(saved);
    return ending;
}

static void undo_resurrection(const volatile void *slot, word value)
{
    if (!is_dying_here(value) || is_dying_here((word)slot) ||
        on_stack_of(current_thread(), (const void *)slot))
        return;
    RELEASE(*(volatile any_word *)slot, 0);
    lull_port_log("lull: LULL_RESURRECTED: a finalizer stored a dead object; it is NULL now\n");
    lull_report(LULL_RESURRECTED);
}

static const struct deathwatch deathwatch = {is_dying_here, undo_resurrection};

void lull_ending_begin(struct ending *ending)
{
    word saved = exclude_others();
    if (!lull_core->deathwatch)
        running.first = NULL;
    ending->runner = current_thread();
    lull_note_move(&ending->note, &running);
    admit_others(saved);
    lull_core->deathwatch = &deathwatch;
    RELEASE(lull_barrier_on, true); /* only the runner's stores matter, so no CPU need confirm it */
}

void lull_ending_end(struct ending *ending)
{
    struct core *core = lull_core;
    if (SEVERAL_CPUS) {
        word saved = mask();
        lull_note_move(&ending->note, NULL);
        unmask(saved);
    }
    lull_note_drop(NULL, &ending->note);
    if (!running.first) {
        core->deathwatch = NULL;
        RELEASE(lull_barrier_on, lull_marking || barrier_outlasts_marking(core));
    }
}
