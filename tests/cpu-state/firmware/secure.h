/* What secure.c offers to the non-secure state. */
#ifndef TESTS_CPU_STATE_FIRMWARE_SECURE_H
#define TESTS_CPU_STATE_FIRMWARE_SECURE_H

#define SECURE_GATEWAY 0x10001000U /* secure.ld puts it there */

/* Sets the word at its argument to 1, and spins until something else makes that 2. */
#define SECURE_SPIN ((void (*)(void *))(SECURE_GATEWAY | 1))

#endif
