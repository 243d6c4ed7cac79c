/* What the model is told of Lull's insides, to see which path a call took. */
#ifndef TESTS_MODEL_PEEK_H
#define TESTS_MODEL_PEEK_H

#include <stdbool.h>
#include <stddef.h>

size_t cached_granules(void);
bool frees_are_waiting(void);
bool lie_in_one_bank(const void *one, const void *other);

#endif
