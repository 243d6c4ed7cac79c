/* Signals as interrupts. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <lull/port.h>
#include <signal.h>

static _Thread_local sigset_t signals_before_hold;

__attribute__((weak)) uintptr_t lull_port_mask(void)
{
    return lull_host_mask();
}

__attribute__((weak)) void lull_port_unmask(uintptr_t saved)
{
    lull_host_unmask(saved);
}

/* A fault's signal cannot wait: to block it would end the process. */
__attribute__((weak)) void lull_port_hold(enum lull_hold whom)
{
    if (whom != LULL_HOLD_HANDLERS)
        return;
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < LULL_COUNT(faults); i++)
        sigdelset(&signals, faults[i]);
    pthread_sigmask(SIG_BLOCK, &signals, &signals_before_hold);
}

__attribute__((weak)) void lull_port_release(enum lull_hold whom)
{
    if (whom == LULL_HOLD_HANDLERS)
        pthread_sigmask(SIG_SETMASK, &signals_before_hold, NULL);
}

/* A signal's handler counts as the thread that it interrupts, whose registers are on the stack. */
__attribute__((weak)) bool lull_port_in_handler(void)
{
    return false;
}

__attribute__((weak)) bool lull_port_interrupt_pending(void)
{
    return false;
}
