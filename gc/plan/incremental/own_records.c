/* Memory for Lull's own state. */
#include "allocate.h"

enum {
    LONG_RECORD = 16 /* granules */
};

void *lull_allocate_record(size_t size)
{
    struct request request;
    request_init(&request, granule_of(size + GRANULE_BYTES - 1), NO_OBJECT);
    /* It may stay for good, and among large blocks would split their room in two. */
    request.as_small = request.granules >= LONG_RECORD;
    void *record = lull_allocate(&request);
    if (record)
        zero_pairs(record, request.granules * GRANULE_BYTES);
    return record;
}

void *lull_extension_start(const struct extension_ops *ops, size_t size, uint32_t muted)
{
    struct extension *extension = lull_extension_of(ops);
    if (extension || lull_check_thread() != LULL_OK || !(extension = lull_allocate_record(size)))
        return extension;
    lull_lock();
    if (lull_extension_of(ops)) /* another thread was quicker */
        lull_free_record(extension);
    else
        lull_extend(extension, ops, muted);
    lull_unlock();
    return lull_extension_of(ops);
}
