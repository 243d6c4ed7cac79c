/* Lull's port to a Linux process with one thread. Each function is weak, so that a program can put
 * its own in place of any. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <link.h>
#include <lull/port.h>
#include <lull/roots.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Adds a loaded object's writable segments, and this thread's copy of its thread-local data. */
static int add_segments(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    lull_status status = LULL_OK;
    for (size_t i = 0; i < info->dlpi_phnum && status == LULL_OK; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            status = lull_add_root_range((const void *)(info->dlpi_addr + segment->p_vaddr),
                                         segment->p_memsz);
        else if (segment->p_type == PT_TLS && info->dlpi_tls_data)
            status = lull_add_root_range(info->dlpi_tls_data, segment->p_memsz);
    }
    return (int)status;
}

__attribute__((weak)) lull_status lull_port_start(void)
{
    static struct lull_thread main_thread;
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes))
        return LULL_BAD_STACK;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);

    main_thread.stack_low = low;
    main_thread.stack_high = (char *)low + size;
    lull_status status = lull_thread_attach(&main_thread);
    if (status != LULL_OK)
        return status;
    lull_thread_switch(&main_thread);
    return (lull_status)dl_iterate_phdr(add_segments, NULL);
}

struct statics_visit {
    lull_range_visitor *visit;
    void *arg;
};

/* Stops after the first object, which is the program itself. */
static int visit_segments(struct dl_phdr_info *info, size_t size, void *arg)
{
    (void)size;
    const struct statics_visit *statics = arg;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            statics->visit((const void *)(info->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                           statics->arg);
    }
    return 1;
}

__attribute__((weak)) void lull_port_statics(lull_range_visitor *visit, void *arg)
{
    dl_iterate_phdr(visit_segments, &(struct statics_visit){visit, arg});
}

__attribute__((weak)) uintptr_t lull_port_mask(void)
{
    return 0;
}

__attribute__((weak)) void lull_port_unmask(uintptr_t saved)
{
    (void)saved;
}

__attribute__((weak)) void lull_port_hold(enum lull_hold whom)
{
    (void)whom;
}

__attribute__((weak)) void lull_port_release(enum lull_hold whom)
{
    (void)whom;
}

__attribute__((weak)) bool lull_port_in_handler(void)
{
    return false;
}

__attribute__((weak)) void lull_port_panic(const char *message)
{
    (void)fprintf(stderr, "lull: %s\n", message);
    abort();
}

/* In nanoseconds. */
__attribute__((weak)) uint64_t lull_port_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

__attribute__((weak)) uint32_t lull_port_clock_khz(void)
{
    return 1000000;
}

__attribute__((weak)) void lull_port_log(const char *text)
{
    (void)fputs(text, stdout);
}
