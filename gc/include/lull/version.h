/* Which Lull this is.
 *
 * None of these calls waits for Lull's lock. */
#ifndef LULL_VERSION_H
#define LULL_VERSION_H

#include <lull/internal/compiler.h>

#ifdef __cplusplus
extern "C" {
#endif

/* That of these headers. The builds read it from here. */
#define LULL_VERSION "0.1.0"
#define LULL_VERSION_MAJOR 0
#define LULL_VERSION_MINOR 1
#define LULL_VERSION_PATCH 0

/* That of the library which is linked, in the form of LULL_VERSION. Anywhere. */
const char *lull_version(void);

#ifdef __cplusplus
}
#endif
#endif
