__stack_size = 16K;
INCLUDE picolibc.ld
INCLUDE linker/lull-picolibc.ld
