/* Programs include Boehm's header under either name. */
#include "../gc.h"
