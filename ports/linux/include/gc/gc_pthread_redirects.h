/* The threads of <gc.h>, which includes this under GC_THREADS. */
#ifndef LULL_GC_PTHREAD_REDIRECTS_H
#define LULL_GC_PTHREAD_REDIRECTS_H

#if !defined(__linux__) || !__STDC_HOSTED__
#error "lull-gc finds threads by itself only in a Linux process; see <lull/thread.h>"
#elif !defined(LULL_SMP)
#error "GC_THREADS needs Lull built with SMP=1, and LULL_SMP defined"
#endif

#include <pthread.h>
#include <signal.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A thread that GC_pthread_create did not start registers itself before it touches an object. Its
 * whole stack is scanned, whatever `base` says. Registering returns GC_DUPLICATE if it is done
 * already, or GC_NO_MEMORY if there are too many threads. */
struct GC_stack_base {
    void *mem_base;
};
typedef void *(*GC_stack_base_func)(struct GC_stack_base *base, void *data);
void GC_allow_register_threads(void);
int GC_get_stack_base(struct GC_stack_base *base);
void *GC_call_with_stack_base(GC_stack_base_func function, void *data);
int GC_register_my_thread(const struct GC_stack_base *base);
int GC_unregister_my_thread(void);
int GC_thread_is_registered(void);

/* The argument lives until the thread has it, and the result until the thread is joined. Creating
 * fails with EAGAIN if there are too many threads. */
int GC_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                      void *argument);
int GC_pthread_join(pthread_t thread, void **result);
int GC_pthread_detach(pthread_t thread);
void GC_pthread_exit(void *result) __attribute__((noreturn));
#ifdef SIG_BLOCK
int GC_pthread_sigmask(int how, const sigset_t *signals, sigset_t *old);
#endif

#ifndef GC_NO_THREAD_REDIRECTS
#define pthread_create GC_pthread_create
#define pthread_join GC_pthread_join
#define pthread_detach GC_pthread_detach
#define pthread_exit GC_pthread_exit
#define pthread_sigmask GC_pthread_sigmask
/* It could end a thread that stands still for a collection, so it does not link. */
int GC_pthread_cancel(pthread_t thread);
#define pthread_cancel GC_pthread_cancel
#endif

#ifdef __cplusplus
}
#endif
#endif
