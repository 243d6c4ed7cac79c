/* Gives the library's default lull_port_start its bounds in a program that uses picolibc.ld.
 * INCLUDE it in your script, or name it among the object files.
 *
 * lull.ld does not fit there: picolibc's .stack section only checks that there is room, while the
 * stack itself is at the top of RAM, and thread-local and preserved data lie outside .data and .bss.
 * Blocks from picolibc's malloc are not roots. */
PROVIDE(lull_port_data_start = __preserve_start__);
PROVIDE(lull_port_data_end = __data_end);
PROVIDE(lull_port_bss_start = __bss_start);
PROVIDE(lull_port_bss_end = __bss_end);
PROVIDE(lull_port_stack_low = __heap_end);
PROVIDE(lull_port_stack_high = __stack);
