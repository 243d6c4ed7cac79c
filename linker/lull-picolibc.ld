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
 * the room for heap and stack. One that your script adds comes last. The roots take in both, and
 * lull-malloc begins its heap after them. Differences are unsigned.
 *
 * GNU ld skims a script that -l finds, and stops at most operators. So MIN(x, 0 - c) stands for
 * "x if c, or else 0". */
PROVIDE(lull_ld_bss_end = ABSOLUTE(__bss_end));
PROVIDE(lull_ld_room = ABSOLUTE(__heap_end) - lull_ld_bss_end);
PROVIDE(__heap_size_min = 0);
PROVIDE(lull_ld_orphans = ABSOLUTE(ADDR(.stack)) - lull_ld_bss_end - ABSOLUTE(__heap_size_min));
PROVIDE(lull_ld_added = lull_port_script_end - lull_ld_bss_end);
PROVIDE(lull_ld_has_added = MIN(lull_ld_room > lull_ld_added,
                             lull_port_script_end > ABSOLUTE(ADDR(.stack)) + SIZEOF(.stack)));
PROVIDE(lull_ld_beyond_bss = ALIGN(MAX(MIN(lull_ld_added, 0 - lull_ld_has_added),
                                    MIN(lull_ld_orphans, 0 - (lull_ld_room > lull_ld_orphans))), 8));

PROVIDE(lull_port_data_start = __preserve_start__);
PROVIDE(lull_port_data_end = __data_end);
PROVIDE(lull_port_bss_start = __bss_start);
PROVIDE(lull_port_bss_end = __bss_end + lull_ld_beyond_bss);
PROVIDE(lull_port_stack_low = __heap_end);
PROVIDE(lull_port_stack_high = __stack);
