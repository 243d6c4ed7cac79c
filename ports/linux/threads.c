/* Each pthread as a CPU, and a signal as its interrupt. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "process.h"
#include <errno.h>
#include <limits.h>
#include <lull/host.h>
#include <lull/port.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#ifdef LULL_SMP

enum {
    INTERRUPT = SIGURG, /* few programs want it, and debuggers let it pass */
    NUMBERS = LULL_MAX_CPUS,
    SPINNING_TURNS = 128,
    YIELDING_TURNS = 2048,
    NAP_NANOSECONDS = 50000
};

_Thread_local volatile struct lull_host_cpu lull_host_cpu;

static _Atomic uint64_t numbers_taken;
static _Atomic unsigned latecomers;
static pthread_t numbered[NUMBERS];
static pthread_key_t at_exit;
static pthread_once_t set_up_once = PTHREAD_ONCE_INIT;

void lull_host_interrupted(void)
{
    int saved = errno;
    lull_host_cpu.pending = false;
    lull_smp_answer();
    errno = saved;
}

/* The kernel has put every register on this stack. */
static void on_signal(int signal)
{
    (void)signal;
    if (lull_host_cpu.masked)
        lull_host_cpu.pending = true;
    else if (lull_host_cpu.number) /* one that has left must not take a number again */
        lull_host_interrupted();
}

static void give_number_back(void)
{
    lull_take_error(); /* or the next thread with this number would get it */
    unsigned number = lull_host_cpu.number - 1;
    lull_host_cpu.number = 0;
    if (number < NUMBERS)
        numbers_taken &= ~((uint64_t)1 << number);
}

static bool has_keys_to_destroy(void)
{
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
        if (pthread_getspecific(key))
            return true;
    }
    return false;
}

/* Other keys' destructors may use objects, so this one asks for a later turn. Not for the last: a
 * sanitizer ends the thread in that, and one that began in a destructor has missed the first. */
static void on_exit_of_thread(void *unused)
{
    static _Thread_local unsigned turn;
    (void)unused;
    if (lull_host_cpu.number && ++turn < PTHREAD_DESTRUCTOR_ITERATIONS - 1 &&
        has_keys_to_destroy() && !pthread_setspecific(at_exit, &at_exit))
        return;
    if (lull_host_cpu.number && lull_host_thread_end() != LULL_OK) {
        lull_smp_leave(); /* it may have joined without being a heap thread */
        give_number_back();
    }
}

static void set_up(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    if (pthread_key_create(&at_exit, on_exit_of_thread) || sigaction(INTERRUPT, &action, NULL))
        lull_port_panic("cannot set up threads");
}

void lull_host_listen(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, INTERRUPT);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

/* A thread that comes too late still gets a number of its own, by which Lull can refuse it. */
static unsigned take_number(void)
{
    pthread_once(&set_up_once, set_up);
    pthread_setspecific(at_exit, &at_exit);
    for (uint64_t taken = numbers_taken; ~taken;) {
        unsigned number = (unsigned)__builtin_ctzll(~taken);
        if (atomic_compare_exchange_weak(&numbers_taken, &taken, taken | (uint64_t)1 << number)) {
            numbered[number] = pthread_self();
            return number;
        }
    }
    return NUMBERS + latecomers++;
}

__attribute__((weak)) unsigned lull_port_cpu(void)
{
    if (!lull_host_cpu.number)
        lull_host_cpu.number = take_number() + 1;
    return lull_host_cpu.number - 1;
}

__attribute__((weak)) void lull_port_interrupt(unsigned cpu)
{
    pthread_kill(numbered[cpu], INTERRUPT);
}

/* The caller may have the lock, so it must not be cancelled. */
static void nap(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    pthread_setcancelstate(state, NULL);
}

/* The thread that is waited for may need this one's core. */
__attribute__((weak)) void lull_port_relax(unsigned turns)
{
    if (turns >= YIELDING_TURNS)
        nap();
    else if (turns >= SPINNING_TURNS)
        sched_yield();
#if defined(__x86_64__) || defined(__i386__)
    else
        __builtin_ia32_pause();
#endif
}

lull_status lull_host_thread_begin(void)
{
    lull_host_listen();
    lull_status status = lull_smp_join();
    if (status == LULL_BAD_CONFIG) { /* a lower number may have come free since it got this one */
        give_number_back();
        status = lull_smp_join();
    }
    if (status != LULL_OK)
        return status;
    status = lull_host_attach();
    if (status == LULL_OK)
        lull_host_add_locals();
    else
        lull_smp_leave();
    return status;
}

lull_status lull_host_thread_end(void)
{
    lull_status status = lull_thread_detach(lull_host_self());
    if (lull_host_cpu.number && status != LULL_IN_CALLBACK && status != LULL_WRONG_CONTEXT)
        lull_host_remove_locals(); /* also if the program has detached the thread itself */
    if (status == LULL_OK)
        status = lull_smp_leave();
    if (status == LULL_OK)
        give_number_back();
    return status;
}

#endif
