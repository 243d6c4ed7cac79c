/* MPS2 AN385 and AN386. The first block of RAM stands in for flash. */
__flash = 0;
__flash_size = 4M;
__ram = 0x20000000;
__ram_size = 4M;
__stack_size = 16K;

INCLUDE picolibc.ld
INCLUDE lull-picolibc.ld
