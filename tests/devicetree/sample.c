#include "sample.h"
#include <err.h>
#include <stdio.h>

size_t sample_load(void *tree)
{
    FILE *file = fopen(SAMPLE_PATH, "rb");
    if (file == NULL)
        err(1, "%s", SAMPLE_PATH);
    size_t size = fread(tree, 1, SAMPLE_ROOM, file);
    if (!feof(file) || fclose(file) != 0)
        errx(1, "%s: unreadable, or above %d bytes", SAMPLE_PATH, SAMPLE_ROOM);
    return size;
}
