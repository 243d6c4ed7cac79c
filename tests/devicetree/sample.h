#ifndef TESTS_DEVICETREE_SAMPLE_H
#define TESTS_DEVICETREE_SAMPLE_H

#include <stddef.h>

enum {
    SAMPLE_ROOM = 4096
};

/* Reads the compiled sample.dts into SAMPLE_ROOM bytes and returns its size, or exits. */
size_t sample_load(void *tree);

#endif
