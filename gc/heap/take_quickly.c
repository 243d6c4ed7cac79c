/* The commonest slow allocation, with all that it does not need left out. */
#include "buffer.h"

void *lull_take_quickly(size_t granules, enum kind kind)
{
    struct request request;
    request_init(&request, granules, kind);
    request.sparing = true;
    granule start = lull_take_from_pool(&request);
    if (start)
        pool_count(granules, 0);
    return as_address(address_of(start));
}
