/* Goes before each file of the kernel, and takes its own barriers out. */
#include <lull/store.h>

#undef LULL_STORE
#undef LULL_STORE_TAGGED
#define LULL_STORE(lvalue, pointer) ((void)((lvalue) = (pointer)))
#define LULL_STORE_TAGGED LULL_STORE
#define lull_copy(to, from, size) ((void)__builtin_memmove(to, from, size), LULL_OK)
