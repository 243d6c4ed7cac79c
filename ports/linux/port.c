/* Lull's port to a Linux process. Each function is weak, so that a program can put its own in place
 * of any. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "process.h"
#include <errno.h>
#include <link.h>
#include <lull/cpu.h>
#include <lull/inline.h>
#include <lull/port.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef LULL_SMP
/* A thread that stands still for Lull may have the stream's lock, so this never waits for it. */
static void write_past_stream(const char *text, FILE *stream)
{
    if (!ftrylockfile(stream)) {
        (void)fflush(stream);
        funlockfile(stream);
    }
    for (size_t left = strlen(text); left;) {
        ssize_t written = write(fileno_unlocked(stream), text, left);
        if (written < 0 && errno != EINTR)
            return;
        text += written > 0 ? written : 0;
        left -= written > 0 ? (size_t)written : 0;
    }
}

/* The caller may have Lull's lock, so it must not be cancelled. */
static void put_text(const char *text, FILE *stream)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    write_past_stream(text, stream);
    pthread_setcancelstate(state, NULL);
}

static void put_last_words(const char *message)
{
    put_text("lull: ", stderr);
    put_text(message, stderr);
    put_text("\n", stderr);
}
#else
#define put_text(text, stream) ((void)fputs(text, stream))
#define put_last_words(message) ((void)fprintf(stderr, "lull: %s\n", message))
#endif

struct lull_thread *lull_host_self(void)
{
    static _Thread_local struct lull_thread self;
    return &self;
}

/* A thread other than the first has its thread-local data inside these bounds. */
lull_status lull_host_attach(void)
{
    static _Thread_local void *volatile first_sp; /* it is never switched out after this */
    struct lull_thread *self = lull_host_self();
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes))
        return LULL_BAD_STACK;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);

    first_sp = __builtin_frame_address(0);
    self->stack_low = low;
    self->stack_high = (char *)low + size;
    self->saved_sp = &first_sp;
    lull_host_describe_keys();
    lull_status status = lull_thread_attach(self);
    if (status == LULL_OK) {
        uintptr_t saved = LULL_CPU_MASK();
        lull_thread_switch(self);
        LULL_CPU_UNMASK(saved);
    }
    return status;
}

__attribute__((weak)) lull_status lull_port_start(void)
{
#ifdef LULL_SMP
    lull_host_listen();
#endif
    return lull_host_start();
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

#ifdef LULL_SMP
/* Noted at the start: later, a thread that stands still for Lull may have the loader's lock. */
static struct dl_phdr_info program;

static int note_program(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    program = *info;
    return 1;
}

__attribute__((constructor)) static void find_program(void)
{
    dl_iterate_phdr(note_program, NULL);
}
#endif

__attribute__((weak)) void lull_port_statics(lull_range_visitor *visit, void *arg)
{
#ifdef LULL_SMP
    visit_segments(&program, sizeof program, &(struct statics_visit){visit, arg});
#else
    dl_iterate_phdr(visit_segments, &(struct statics_visit){visit, arg});
#endif
}

const char *volatile lull_panic_message;

__attribute__((weak)) void lull_port_panic(const char *message)
{
    lull_panic_message = message;
    put_last_words(message);
    abort();
}

uint64_t lull_default_clock(void)
{
    return 0;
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
    put_text(text, stdout);
}
