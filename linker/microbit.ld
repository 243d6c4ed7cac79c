/* The BBC micro:bit. */
__flash = 0;
__flash_size = 256K;
__ram = 0x20000000;
__ram_size = 16K;
__stack_size = 1664;

INCLUDE picolibc.ld
INCLUDE lull-picolibc.ld
