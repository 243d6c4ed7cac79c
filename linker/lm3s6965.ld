/* The Stellaris LM3S6965 evaluation board. */
__flash = 0;
__flash_size = 256K;
__ram = 0x20000000;
__ram_size = 64K;
__stack_size = 3K;

INCLUDE picolibc.ld
INCLUDE lull-picolibc.ld
