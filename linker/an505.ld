/* MPS2 AN505. The first block of RAM stands in for flash, and reset enters its secure alias. Secure
 * code may use the non-secure addresses of the rest, for as long as it leaves the SAU off. */
__flash = DEFINED(__flash) ? __flash : 0x10000000;
__flash_size = 2M;
__ram = 0x28000000;
__ram_size = 4M;
__stack_size = 16K;

INCLUDE picolibc.ld
INCLUDE lull-picolibc.ld
