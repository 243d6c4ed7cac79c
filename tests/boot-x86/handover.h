#ifndef TESTS_BOOT_X86_HANDOVER_H
#define TESTS_BOOT_X86_HANDOVER_H

#include "../../boot/pvh/pvh.h"

/* Returns where the start info lies now. */
uint32_t move_handover(uint32_t start_info);

void remember_handover(uint32_t start_info);

#endif
