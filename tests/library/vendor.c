/* A library that is built without the plugin, and keeps to its own statics and blocks. */
#include "plays.h"

#include <stdlib.h>

static void *volatile kept;

void vendor_keep(void *pointer)
{
    kept = pointer;
}

void *vendor_give_back(void)
{
    void *pointer = kept;
    kept = NULL;
    return pointer;
}

void vendor_write(void **slot, void *pointer)
{
    *slot = pointer;
}

bool vendor_push(struct vendor_note **list, void *pointer)
{
    struct vendor_note *note = malloc(sizeof *note);
    if (note) {
        *note = (struct vendor_note){*list, pointer};
        *list = note;
    }
    return note;
}

void *vendor_pop(struct vendor_note **list)
{
    struct vendor_note *note = *list;
    void *pointer = note->pointer;
    *list = note->next;
    free(note);
    return pointer;
}

void **vendor_resize(void **block, size_t words)
{
    return realloc(block, words * sizeof *block);
}

void **vendor_take(void *(*hook)(size_t, size_t), size_t first, size_t second)
{
    return hook(first, second);
}

int getline(char *line, int size);
int getline(char *line, int size)
{
    for (int i = 0; i < size; i++)
        line[i] = 'x';
    return size;
}
