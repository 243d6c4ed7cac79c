/* Settings at run time, strict mode among them; stress; and the lock against collection. */
#include "../model.h"
#include <lull/debug.h>

static bool may_stress;

static void choose_settings(struct lull_config *config)
{
    config->strict = one_in(3);
    config->promises = choose(BOTH_PROMISES + 1);
    config->slice_work = choose_scaled(2000);
    config->slice_time = one_in(4) ? choose(8) : 0;
    config->cpu_share = one_in(4) ? (unsigned)choose(101) : 0;
    config->cpu_window = one_in(4) ? choose_scaled(1000) : 0;
    config->start_after = one_in(4) ? choose_scaled(32 << 10) : 0;
}

OPERATION(change_settings, IN_THREAD | IN_IDLE, 1)
{
    if (!one_in(8))
        return;
    choose_settings(&model.config);
    CHECK_OK(lull_set_config(&model.config));
}

OPERATION(change_stress, IN_THREAD, 1)
{
    enum lull_stress stress = one_in(4) ? LULL_STRESS_SLICE + choose(2) : LULL_STRESS_OFF;
    if (may_stress)
        CHECK_OK(lull_set_stress(stress, choose_scaled(stress == LULL_STRESS_CYCLE ? 200 : 8)));
}

void inhibit(void)
{
    CHECK_OK(lull_inhibit_collection());
    model.inhibitions++;
    model.ever_inhibited = true;
}

void allow(void)
{
    CHECK_OK(lull_allow_collection());
    model.inhibitions--;
}

OPERATION(inhibit_or_allow_collection, IN_THREAD, 20)
{
    if (one_in(32))
        inhibit();
    else if (model.inhibitions)
        allow();
}

static void start(void)
{
    may_stress = one_in(8);
}

static void finish(void)
{
    while (model.inhibitions)
        allow();
    CHECK_REFUSES(lull_allow_collection(), LULL_UNBALANCED);
}

FEATURE(.configure = choose_settings, .start = start, .finish = finish)
