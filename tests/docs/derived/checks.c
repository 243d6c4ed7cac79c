/* The C sample in checks.md. */
#include <lull/weak.h>

#include "checks/derived-layouts-1.inc"

int main(void)
{
    static _Alignas(16) char ram[64 << 10];
    if (lull_init(ram, sizeof ram, NULL) != LULL_OK)
        return 1;
    struct task *task = lull_new_array(&task_type, 3);
    return !task || task_type.field_count != 4;
}
