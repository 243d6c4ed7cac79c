#include "finalizer_record.h"
#include "../sync/context.h"
#include "resurrection.h"

static void drop_record(struct feature *feature, granule start)
{
    struct side_record *record = lull_record_find(feature, NULL, start);
    if (record)
        lull_record_drop(feature, record);
}

lull_status lull_finalizer_set(const struct feature_model *model, void *object,
                               void (*run)(void *object))
{
    void *volatile keep_alive = object;
    lull_status status = lull_check_addition(object);
    if (status != LULL_OK)
        return status;
    struct finalizer_records *records = lull_feature_start(model);
    if (!records)
        return reported_error();

    granule start;
    lull_lock();
    if ((status = lull_record_subject(keep_alive, &start)) == LULL_OK && !run) {
        drop_record(&records->feature, start);
    } else if (status == LULL_OK) {
        struct finalizer_record *finalizer = (struct finalizer_record *)lull_record_make(
            &records->feature, &records->waiting, start, sizeof *finalizer);
        if (finalizer)
            finalizer->run = run;
        else
            status = reported_error();
    }
    lull_unlock();
    return lull_report(status);
}

bool lull_finalizer_cancel(struct extension *self, void *event)
{
    drop_record((struct feature *)self, freed_object(event));
    return false;
}

struct finalizer_record *lull_finalizer_next(struct finalizer_records *records,
                                             struct root_scan *scan)
{
    struct finalizer_record *finalizer =
        (struct finalizer_record *)records_next_to_clear(&records->waiting, scan);
    if (finalizer && is_white(finalizer->record.object)) {
        finalizer->dead = finalizer->record.object;
        lull_record_unindex(&records->feature, &finalizer->record);
        lull_marker.work += 2 * SEARCH_WORK;
    }
    return finalizer;
}
