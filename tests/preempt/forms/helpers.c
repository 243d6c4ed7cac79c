#include "forms.h"

void put_pointer(void **place, void *pointer)
{
    *place = pointer;
}

void put_byte(char *place, char byte)
{
    *place = byte;
}

struct block get_block(const struct block *block)
{
    return *block;
}

void put_block(struct block *place, struct block block)
{
    *place = block;
}
