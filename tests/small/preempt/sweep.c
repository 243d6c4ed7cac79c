/* Stops each operation after 1 instruction, then 2, and so on, and lets in each adversary that
 * could come there. The argument `every=N` takes a sample. */
#include "../../preempt/machine.h"
#include "scene.h"

#include "console.h"
#include "text.h"

/* On the director's stack: the host puts all static data back for each trial. */
struct sweep {
    const struct operation *operation;
    bool promised;
    bool breaks_promise;
    size_t stride;
    size_t count;
    const struct adversary *adversary;
    size_t trials;
    const char *failure;
};

static struct sweep *under_way;

void sweep_describe_trial(void)
{
    const struct sweep *sweep = under_way;
    print("# %s: after %zu instructions, %s\n", sweep->operation->name, sweep->count,
          sweep->adversary ? sweep->adversary->name : "nothing happens");
}

static void prepare(void)
{
    scene_build(under_way->operation, under_way->promised, under_way);
}

/* Without the promise, the silent handler stands for the others. */
static bool may_come(const struct sweep *sweep, enum party party, bool held)
{
    if (party == THREAD)
        return !held;
    return (party == SILENT_HANDLER) == (!sweep->promised || sweep->breaks_promise);
}

static void try_point(struct sweep *sweep, const struct play *play)
{
    const bool held = threads_are_held();
    bool untouched = true;
    for (const struct adversary *each = adversaries; each->name && !sweep->failure; each++) {
        if (!may_come(sweep, each->party, held))
            continue;
        sweep->adversary = each;
        if (!untouched && !machine_stop_after(play, sweep->count, false)) {
            sweep->failure = "the operation did not repeat itself";
            return;
        }
        untouched = false;
        if (each->party == THREAD)
            act_as_thread(each->act);
        machine_resume(each->party == THREAD ? NULL : each->act);
        sweep->failure = scene_check();
        sweep->trials++;
    }
}

/* While interrupts are masked, many counts lead to one point, and so to the same context. */
static uintptr_t hash_of_context(void)
{
    uintptr_t hash = 0;
    for (const uintptr_t *at = victim.sp; at != victim.stack + VICTIM_STACK_WORDS; at++)
        hash = hash * 1000003 + *at;
    return hash;
}

static void run_sweep(struct sweep *sweep)
{
    const struct play play = {prepare, sweep->operation->run};
    uintptr_t last = 0;
    under_way = sweep;
    for (sweep->count = 1; machine_stop_after(&play, sweep->count, sweep->count == 1);
         sweep->count += sweep->stride) {
        const uintptr_t context = hash_of_context();
        if (context != last)
            try_point(sweep, &play);
        if (sweep->failure)
            return;
        last = context;
    }
}

static bool report_sweep(struct sweep *sweep, unsigned number)
{
    run_sweep(sweep);
    const bool passed =
        sweep->breaks_promise ? sweep->failure != NULL : sweep->trials && !sweep->failure;
    if (sweep->failure && !passed) {
        sweep_describe_trial();
        print("# %s\n", sweep->failure);
    }
    print("%s %u %s, %s: %zu trials\n", passed ? "ok" : "not ok", number, sweep->operation->name,
          sweep->breaks_promise ? "where a broken promise is seen to lose an object"
          : sweep->promised     ? "with the promise"
                                : "by default",
          sweep->trials);
    return passed;
}

bool sweep_all(const char *arguments)
{
    struct text line = text_of(arguments);
    size_t stride = 1;
    if (text_take_prefix(&line, "every=") && !(text_to_size(line, &stride) && stride)) {
        print("Bail out! every= takes a number from 1 up\n");
        return false;
    }
    unsigned count = 0;
    struct sweep sweep = {operations, .promised = true, .breaks_promise = true, .stride = stride};
    bool passed = report_sweep(&sweep, ++count);
    for (const struct operation *operation = operations; operation->name; operation++) {
        for (unsigned promised = 0; promised <= operation->collects; promised++) {
            sweep = (struct sweep){operation, .promised = promised, .stride = stride};
            passed &= report_sweep(&sweep, ++count);
        }
    }
    print("1..%u\n", count);
    return passed;
}
