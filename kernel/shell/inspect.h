/* The commands that look at the heap. */
#ifndef KERNEL_SHELL_INSPECT_H
#define KERNEL_SHELL_INSPECT_H

#include "../text.h"

#include <lull.h>

/* Starts counting pauses, which takes a little of each, if these commands may come to show them. */
void inspect_start(struct text commands);

/* Is true, or fails the command with the status's name. */
bool succeeded(lull_status status);

#endif
