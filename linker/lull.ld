/* Gives the library's default lull_port_start the bounds of the static data and of the first stack.
 *
 * INCLUDE it after SECTIONS. It expects output sections named .data, .bss and .stack; a symbol that
 * your script has already defined is left as it is. Every writable section that may hold a pointer
 * must lie in one of the two ranges: small data (.sdata, .sbss) and thread-local data too. */
PROVIDE(lull_port_data_start = ADDR(.data));
PROVIDE(lull_port_data_end = ADDR(.data) + SIZEOF(.data));
PROVIDE(lull_port_bss_start = ADDR(.bss));
PROVIDE(lull_port_bss_end = ADDR(.bss) + SIZEOF(.bss));
PROVIDE(lull_port_stack_low = ADDR(.stack));
PROVIDE(lull_port_stack_high = ADDR(.stack) + SIZEOF(.stack));
