/* Not for programs: keeps the compiler from hiding pointers in the code that follows. */
#ifndef LULL_INTERNAL_COMPILER_H
#define LULL_INTERNAL_COMPILER_H

#endif
