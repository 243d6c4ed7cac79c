#include "fault.h"

static const char *const texts[DT_FAULT_COUNT] = {
    [DT_OK] = "no fault",
    [DT_MISSING] = "there is none, or it is shorter than its header",
    [DT_BAD_MAGIC] = "the magic number is wrong",
    [DT_BAD_VERSION] = "its format is not compatible with version 17",
    [DT_BAD_TOTAL_SIZE] = "the total size is below the header's, or above the room for the tree",
    [DT_BAD_STRUCTURE_BLOCK] = "the structure block is misaligned or outside the tree",
    [DT_BAD_STRINGS_BLOCK] = "the strings block is outside the tree",
    [DT_BAD_RESERVATION_BLOCK] = "the reservation block is misaligned or outside the tree",
    [DT_BLOCKS_OVERLAP] = "two of its blocks overlap",
    [DT_UNENDED_RESERVATIONS] = "the list of reservations has no end",
    [DT_UNENDED_STRUCTURE] = "the structure block stops before its end token",
    [DT_BAD_TOKEN] = "the structure block holds an unknown token",
    [DT_BAD_NODE_NAME] = "a node's name runs past the structure block",
    [DT_BAD_PROPERTY_SIZE] = "a property runs past the structure block",
    [DT_BAD_PROPERTY_NAME] = "a property's name is outside the strings block",
    [DT_MISPLACED_PROPERTY] = "a property follows a child node, or is in no node",
    [DT_BAD_NESTING] = "the nodes do not nest under one root",
    [DT_BAD_CELL_COUNT] = "#address-cells or #size-cells is not 1 or 2",
    [DT_BAD_REG] = "a reg property is missing, or not a whole number of ranges",
    [DT_BAD_STRING] = "a string property has no terminator",
    [DT_BAD_TIMEBASE] = "timebase-frequency is not a 32-bit number above zero",
    [DT_BAD_INITRD] = "linux,initrd-start and -end are not two numbers in order",
    [DT_TRANSLATED_RESERVATIONS] = "/reserved-memory has a ranges property that is not empty",
    [DT_RANGE_WRAPS] = "a range runs past the end of the address space",
    [DT_MEMORY_OVERLAPS] = "two ranges of memory overlap",
    [DT_TOO_MANY_RANGES] = "memory is in too many pieces",
    [DT_NO_MEMORY] = "it describes no memory",
    [DT_ALL_RESERVED] = "all of its memory is reserved",
};

const char *dt_fault_text(enum dt_fault fault)
{
    return texts[fault];
}
