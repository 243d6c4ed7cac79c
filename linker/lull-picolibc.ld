/* Gives the library's default lull_port_start its bounds in a program that uses picolibc.ld.
 * INCLUDE it last in your script, or name it among the object files.
 *
 * lull.ld does not fit there: picolibc's .stack section only checks that there is room, while the
 * stack itself is at the top of RAM, and thread-local and preserved data lie outside .data and .bss.
 */
SECTIONS {
    PROVIDE(lull_port_script_end = ABSOLUTE(.));
}

/* A section that picolibc.ld does not name, such as .noinit, lands after .data, or between .bss and
 * the room for heap and stack. One that your script adds comes last. picolibc would begin its heap
 * on top of either, so the heap moves past them. Differences are unsigned. */
PROVIDE(lull_bss_end = ABSOLUTE(__bss_end));
PROVIDE(lull_room = ABSOLUTE(__heap_end) - lull_bss_end);
PROVIDE(lull_orphans = ABSOLUTE(ADDR(.stack)) - lull_bss_end -
                       (DEFINED(__heap_size_min) ? __heap_size_min : 0));
PROVIDE(lull_added = lull_port_script_end - lull_bss_end);
PROVIDE(lull_has_added =
        lull_added < lull_room && lull_port_script_end > ABSOLUTE(ADDR(.stack)) + SIZEOF(.stack));
PROVIDE(lull_statics_end = __bss_end +
        ALIGN(lull_has_added ? lull_added : (lull_orphans < lull_room) ? lull_orphans : 0, 8));
__heap_start = DEFINED(__heap_start) ?
               ((__heap_start == __bss_end) ? lull_statics_end : __heap_start) : lull_statics_end;
__heap_size = ABSOLUTE(__heap_end) - ABSOLUTE(__heap_start);

PROVIDE(lull_port_data_start = __preserve_start__);
PROVIDE(lull_port_data_end = __data_end);
PROVIDE(lull_port_bss_start = __bss_start);
PROVIDE(lull_port_bss_end = lull_statics_end);
PROVIDE(lull_port_stack_low = __heap_end);
PROVIDE(lull_port_stack_high = __stack);
