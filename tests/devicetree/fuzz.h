#ifndef TESTS_DEVICETREE_FUZZ_H
#define TESTS_DEVICETREE_FUZZ_H

#include <devicetree/fault.h>
#include <stddef.h>
#include <stdint.h>

/* Reads any bytes as a tree, and aborts if the reader accepts them with a wrong answer. */
enum dt_fault fuzz_one(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
