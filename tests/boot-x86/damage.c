/* Damages or moves what the loader hands over, in the way that the command line names. */
#include "../../boot/smp/pc/cpus.h"
#include "handover.h"
#include "text.h"

_Noreturn void real_pvh_main(uint32_t start_info) __asm__("__real_pvh_main");
_Noreturn void wrap_pvh_main(uint32_t start_info) __asm__("__wrap_pvh_main");

void wrap_pvh_main(uint32_t start_info)
{
    struct pvh_start_info *info = from_physical(start_info);
    struct pvh_region *regions = from_physical(info->regions);
    struct pvh_module *module = from_physical(info->modules);
    const struct text how = text_of(from_physical(info->command_line));

    if (text_equals(how, "magic"))
        info->magic++;
    if (text_equals(how, "absent"))
        info->version = 0;
    if (text_equals(how, "astray"))
        info->regions = UINT64_MAX / 2;
    if (text_equals(how, "empty"))
        info->region_count = 0;
    if (text_equals(how, "endless"))
        info->region_count = UINT32_MAX;
    if (text_equals(how, "wrap"))
        regions[1].size = UINT64_MAX;
    if (text_equals(how, "overlap"))
        regions[0].size = regions[1].start + 1;
    if (text_equals(how, "reserved"))
        for (uint32_t i = 0; i < info->region_count; i++)
            regions[i].type = PVH_RAM + 1;
    if (text_equals(how, "lost-line"))
        info->command_line = UINT64_MAX / 2;
    if (text_equals(how, "lost-modules"))
        info->modules = UINT64_MAX / 2;
    if (text_equals(how, "many-modules"))
        info->module_count = UINT32_MAX;
    if (text_equals(how, "endless-module"))
        module->size = UINT64_MAX;
    if (text_equals(how, "low-module"))
        module->start = TRAMPOLINE - 1;
    if (text_equals(how, "heap=all selftest; banks moved"))
        start_info = move_handover(start_info);
    remember_handover(start_info);
    real_pvh_main(start_info);
}
