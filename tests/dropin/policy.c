/* The build gives POLICY. */
#include <lull/malloc.h>

LULL_MALLOC_POLICY(POLICY);
