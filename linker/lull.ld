/* Gives the library's default lull_port_start the bounds of the static data and of the first stack.
 *
 * INCLUDE it after SECTIONS. It expects output sections named .data, .bss and .stack; a symbol that
 * your script has already defined is left as it is. */

/* GNU ld's PROVIDE can overrule a definition that uses ADDR, so each bound asks for itself. An old
 * lld has no such fault, and its DEFINED sees ahead. */
lull_ld_asks = !DEFINED(lull_ld_later);
lull_ld_later = 0;

PROVIDE(lull_port_stack_low = (lull_ld_asks && DEFINED(lull_port_stack_low)) ? lull_port_stack_low :
        ADDR(.stack));
PROVIDE(lull_port_stack_high = (lull_ld_asks && DEFINED(lull_port_stack_high)) ? lull_port_stack_high :
        ADDR(.stack) + SIZEOF(.stack));
PROVIDE(lull_port_bss_start = (lull_ld_asks && DEFINED(lull_port_bss_start)) ? lull_port_bss_start :
        ADDR(.bss));

SECTIONS {
    /* Orphans, the sections that a script does not name, must come before this point. This line and
     * the empty section below see to that in GNU ld, and .comment in lld. */
    . = .;
    PROVIDE(lull_port_script_end = .);
    PROVIDE(lull_ld_last = ABSOLUTE(.));

    /* A script cannot list its sections, so each range takes in the gap up to the next of .data,
     * .bss, the stack and the script's end. A wider gap than this may lie between two RAMs.
     * Differences are unsigned, so what lies below is out of reach too. */
    PROVIDE(lull_ld_reach = 64K);
    PROVIDE(lull_ld_low = ABSOLUTE(lull_port_stack_low));
    PROVIDE(lull_ld_high = ABSOLUTE(lull_port_stack_high));
    PROVIDE(lull_ld_bss = ABSOLUTE(lull_port_bss_start));

    PROVIDE(lull_port_data_start = (lull_ld_asks && DEFINED(lull_port_data_start)) ? lull_port_data_start :
            (ABSOLUTE(ADDR(.data)) - lull_ld_high <= MIN(lull_ld_reach, lull_ld_bss - lull_ld_high)) ?
            lull_port_stack_high : ADDR(.data));
    PROVIDE(lull_ld_data = ABSOLUTE(lull_port_data_start));

    /* Each end is picked from the symbols above and `.`. A sum would be absolute, and so wrong in
     * a program that is loaded at another address. */
    PROVIDE(lull_ld_after_data = lull_ld_data + MIN(MIN(lull_ld_bss - lull_ld_data, lull_ld_low - lull_ld_data),
                                              lull_ld_last - lull_ld_data));
    PROVIDE(lull_port_data_end = (lull_ld_asks && DEFINED(lull_port_data_end)) ? lull_port_data_end :
            (lull_ld_after_data - ABSOLUTE(ADDR(.data)) - SIZEOF(.data) > lull_ld_reach) ?
                ADDR(.data) + SIZEOF(.data) :
            (lull_ld_after_data == lull_ld_bss) ? lull_port_bss_start :
            (lull_ld_after_data == lull_ld_low) ? lull_port_stack_low : .);

    PROVIDE(lull_ld_bss_end = lull_ld_bss + SIZEOF(.bss));
    PROVIDE(lull_ld_bss_gap = MIN(MIN(lull_ld_data - lull_ld_bss_end, lull_ld_low - lull_ld_bss_end),
                               lull_ld_last - lull_ld_bss_end));
    PROVIDE(lull_ld_bss_meets_stack = lull_ld_bss_end + lull_ld_bss_gap == lull_ld_low);

    /* What follows such a stack joins the range too. Lull leaves the stack itself out. */
    PROVIDE(lull_ld_stack_gap = MIN(lull_ld_data - lull_ld_high, lull_ld_last - lull_ld_high));
    PROVIDE(lull_ld_after_bss =
            (lull_ld_bss_meets_stack && lull_ld_stack_gap != 0 && lull_ld_stack_gap <= lull_ld_reach) ?
            lull_ld_high + lull_ld_stack_gap : lull_ld_bss_end + lull_ld_bss_gap);

    /* Reading a guard page would fault, and leaving a section out would lose objects. */
    PROVIDE(lull_port_bss_end = (lull_ld_asks && DEFINED(lull_port_bss_end)) ? lull_port_bss_end :
            (lull_ld_bss_gap > lull_ld_reach) ? ADDR(.bss) + SIZEOF(.bss) :
            (lull_ld_bss_meets_stack && lull_ld_low % 4K == 0 && lull_ld_bss_gap >= 4K) ? 1 :
            (lull_ld_after_bss == lull_ld_data) ? lull_port_data_start :
            (lull_ld_after_bss == lull_ld_low) ? lull_port_stack_low : .);

    .lull_end : { }
    .comment 0 : { *(.comment) }
}

ASSERT(lull_port_bss_end != 1,
       "lull.ld: the pages between .bss and .stack may be a guard or a section: define lull_port_bss_end as the end of the last section that may hold a pointer");
