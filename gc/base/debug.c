#include "debug.h"
#include "print.h"

void lull_assertion_failed(const char *function, const char *condition)
{
    lull_log("lull: %s needs %s\n", function, condition);
    lull_port_panic("an assertion failed");
}
