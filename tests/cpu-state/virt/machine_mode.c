/* A library for supervisor mode, started in machine mode. */
#include "machine.h"

int main(void)
{
    static _Alignas(16) char pool[4096];
    report(lull_init(pool, sizeof pool, NULL) == LULL_CANNOT_MASK, "lull_init refuses it");
    return finish();
}
