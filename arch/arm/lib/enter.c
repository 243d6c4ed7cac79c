/* The Cortex-M's instructions serve here too, in either state. */
#include "../../cortex-m/lib/enter.c" /* NOLINT(bugprone-suspicious-include) */
