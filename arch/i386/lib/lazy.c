/* The same instructions serve both. */
#include "../../x86_64/lib/lazy.c" /* NOLINT(bugprone-suspicious-include) */
