#include <lull/cpu.h>
#include <lull/thread.h>

struct call_out {
    void (*body)(void *arg);
    void *arg;
};

static void call_below_registers(void *arg, const void *sp)
{
    const struct call_out *call = arg;
    (void)sp;
    call->body(call->arg);
}

void lull_call_with_registers_saved(void (*body)(void *arg), void *arg)
{
    struct call_out call;
    call.body = body;
    call.arg = arg;
    lull_cpu_spill(call_below_registers, &call);
}
