/* Only the program's own static data is a root. A sanitizer's would take far longer to scan. */
#include "../../ports/linux/process.h"
#include <lull/port.h>
#include <lull/roots.h>

static void add_root(const void *start, size_t size, void *status)
{
    if (*(lull_status *)status == LULL_OK)
        *(lull_status *)status = lull_add_root_range(start, size);
}

lull_status lull_port_start(void)
{
    lull_status status = lull_host_attach();
    lull_port_statics(add_root, &status);
    return status;
}
