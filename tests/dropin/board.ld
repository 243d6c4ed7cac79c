__flash = 0;
__flash_size = 1M;
__ram = 0x20000000;
__ram_size = 256K;
__stack_size = 8K;

INCLUDE picolibc.ld
