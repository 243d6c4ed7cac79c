/* Gives the library's default lull_port_start the bounds of the static data and of the first stack.
 *
 * INCLUDE it after SECTIONS. It expects output sections named .data, .bss and .stack; a symbol that
 * your script has already defined is left as it is. */
PROVIDE(lull_port_stack_low = ADDR(.stack));
PROVIDE(lull_port_stack_high = ADDR(.stack) + SIZEOF(.stack));
PROVIDE(lull_port_bss_start = ADDR(.bss));

SECTIONS {
    /* Orphans, the sections that a script does not name, must come before this point. This line and
     * the empty section below see to that in GNU ld, and .comment in lld. */
    . = .;
    PROVIDE(lull_port_script_end = .);
    PROVIDE(lull_last = ABSOLUTE(.));

    /* A script cannot list its sections, so each range takes in the gap up to the next of .data,
     * .bss, the stack and the script's end. A wider gap than this may lie between two RAMs.
     * Differences are unsigned, so what lies below is out of reach too. */
    PROVIDE(lull_reach = 64K);
    PROVIDE(lull_low = ABSOLUTE(lull_port_stack_low));
    PROVIDE(lull_high = ABSOLUTE(lull_port_stack_high));
    PROVIDE(lull_bss = ABSOLUTE(lull_port_bss_start));

    PROVIDE(lull_port_data_start =
            (ABSOLUTE(ADDR(.data)) - lull_high <= MIN(lull_reach, lull_bss - lull_high)) ?
            lull_port_stack_high : ADDR(.data));
    PROVIDE(lull_data = ABSOLUTE(lull_port_data_start));

    /* Each end is picked from the symbols above and `.`. A sum would be absolute, and so wrong in
     * a program that is loaded at another address. */
    PROVIDE(lull_after_data = lull_data + MIN(MIN(lull_bss - lull_data, lull_low - lull_data),
                                              lull_last - lull_data));
    PROVIDE(lull_port_data_end =
            (lull_after_data - ABSOLUTE(ADDR(.data)) - SIZEOF(.data) > lull_reach) ?
                ADDR(.data) + SIZEOF(.data) :
            (lull_after_data == lull_bss) ? lull_port_bss_start :
            (lull_after_data == lull_low) ? lull_port_stack_low : .);

    PROVIDE(lull_bss_end = lull_bss + SIZEOF(.bss));
    PROVIDE(lull_bss_gap = MIN(MIN(lull_data - lull_bss_end, lull_low - lull_bss_end),
                               lull_last - lull_bss_end));
    PROVIDE(lull_bss_meets_stack = lull_bss_end + lull_bss_gap == lull_low);

    /* What follows such a stack joins the range too. Lull leaves the stack itself out. */
    PROVIDE(lull_stack_gap = MIN(lull_data - lull_high, lull_last - lull_high));
    PROVIDE(lull_after_bss =
            (lull_bss_meets_stack && lull_stack_gap != 0 && lull_stack_gap <= lull_reach) ?
            lull_high + lull_stack_gap : lull_bss_end + lull_bss_gap);

    /* Reading a guard page would fault, and leaving a section out would lose objects. */
    PROVIDE(lull_port_bss_end =
            (lull_bss_gap > lull_reach) ? ADDR(.bss) + SIZEOF(.bss) :
            (lull_bss_meets_stack && lull_low % 4K == 0 && lull_bss_gap >= 4K) ? 1 :
            (lull_after_bss == lull_data) ? lull_port_data_start :
            (lull_after_bss == lull_low) ? lull_port_stack_low : .);

    .lull_end : { }
    .comment 0 : { *(.comment) }
}

ASSERT(lull_port_bss_end != 1,
       "lull.ld: the pages between .bss and .stack may be a guard or a section: define lull_port_bss_end as the end of the last section that may hold a pointer");
