/* libFuzzer's way in. */
#include "model.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    run_fuzzed_program(bytes, count);
    return 0;
}
