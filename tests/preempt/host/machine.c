/* The sweep's machine in an x86-64 Linux process: the trap flag stops the victim after each
 * instruction, and the signal's handler switches contexts.
 *
 * A trap costs as much as a whole trial, so the victim is stepped only once. At each point all
 * static data is copied, the victim's stack and the heap with it, and put back for each trial. */
#define _GNU_SOURCE
#include "../machine.h"

#include "console.h"

#include <lull/port.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#ifndef VICTIM_USES_VECTORS
#define VICTIM_USES_VECTORS 0
#endif

enum {
    TRAP_FLAG = 0x100,
    SAVED_REGISTERS = REG_EFL + 1,
    SAVED_VECTOR_WORDS = VICTIM_USES_VECTORS ? 32 : 0, /* they lie after the others */
    SIGNAL_STACK_BYTES = 1 << 16,
    DIRECTOR_STACK_BYTES = 1 << 16
};

extern char static_data[] __asm__("__data_start");
extern char static_data_end[] __asm__("_end");

/* Thread-local, so that it is not put back. */
static _Thread_local struct {
    char *copy;
    char *spare_ram; /* its copy follows it */
    size_t spare_in_use;
    size_t stepped;
    size_t wanted; /* 0 while the victim runs freely */
    bool in_victim;
    void (*handler)(void);
    greg_t director[SAVED_REGISTERS];
    const void *stack_low;
} host;

static volatile bool masked;
static volatile bool in_handler;

uintptr_t lull_port_mask(void)
{
    bool before = masked;
    masked = true;
    return before;
}

void lull_port_unmask(uintptr_t saved)
{
    masked = saved;
}

bool machine_in_handler(void)
{
    return in_handler;
}

char *machine_spare_ram(void)
{
    host.spare_in_use = SPARE_RAM_BYTES;
    return host.spare_ram;
}

void print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vprintf(format, arguments);
    va_end(arguments);
}

static void enter_victim(greg_t *registers, void *vectors)
{
    if (host.handler) {
        in_handler = true;
        host.handler();
        in_handler = false;
    }
    memcpy(host.director, registers, sizeof host.director);
    memcpy(registers, victim.sp, sizeof host.director);
    memcpy(vectors, (greg_t *)victim.sp + SAVED_REGISTERS, SAVED_VECTOR_WORDS * sizeof(greg_t));
    registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | (host.wanted ? TRAP_FLAG : 0);
    host.in_victim = true;
}

/* The victim's code is built without a red zone. */
static void leave_victim(greg_t *registers, const void *vectors)
{
    victim.sp = (greg_t *)registers[REG_RSP] - SAVED_REGISTERS - SAVED_VECTOR_WORDS;
    memcpy((greg_t *)victim.sp + SAVED_REGISTERS, vectors, SAVED_VECTOR_WORDS * sizeof(greg_t));
    memcpy(victim.sp, registers, sizeof host.director);
    memcpy(registers, host.director, sizeof host.director);
    host.in_victim = false;
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    void *vectors = ((ucontext_t *)context)->uc_mcontext.fpregs->_xmm;
    if (!host.in_victim)
        enter_victim(registers, vectors);
    else if (victim.finished || (++host.stepped >= host.wanted && !masked))
        leave_victim(registers, vectors);
}

static void on_fault(int signal)
{
    sweep_describe_trial();
    print("Bail out! %s\n", strsignal(signal));
    exit(EXIT_FAILURE);
}

static void run_victim(const struct play *play)
{
    play->run();
    victim.finished = true;
    (void)raise(SIGTRAP);
}

static void create_victim(const struct play *play)
{
    uintptr_t *return_address = victim.stack + VICTIM_STACK_WORDS - 1;
    greg_t *registers = (greg_t *)return_address - SAVED_REGISTERS - SAVED_VECTOR_WORDS;
    memset(registers, 0, sizeof host.director);
    registers[REG_RSP] = (greg_t)return_address;
    registers[REG_RIP] = (greg_t)run_victim;
    registers[REG_RDI] = (greg_t)play;
    victim.sp = registers;
    victim.finished = false;
}

static void switch_to_victim(size_t wanted, void (*handler)(void))
{
    host.wanted = wanted;
    host.handler = handler;
    (void)raise(SIGTRAP);
}

bool machine_stop_after(const struct play *play, size_t count, bool afresh)
{
    const size_t size = (size_t)(static_data_end - static_data);
    if (afresh) {
        host.spare_in_use = 0;
        play->prepare();
        create_victim(play);
        host.stepped = 0;
    } else {
        memcpy(static_data, host.copy, size);
        memcpy(host.spare_ram, host.spare_ram + SPARE_RAM_BYTES, host.spare_in_use);
    }
    if (host.stepped < count) {
        switch_to_victim(count, NULL);
        memcpy(host.copy, static_data, size);
        memcpy(host.spare_ram + SPARE_RAM_BYTES, host.spare_ram, host.spare_in_use);
    }
    return !victim.finished;
}

void machine_resume(void (*handler)(void))
{
    switch_to_victim(0, handler);
}

const void *machine_stack_low(void)
{
    return host.stack_low;
}

static void catch_signals(void)
{
    const stack_t stack = {.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
    const struct sigaction trap = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    const struct sigaction fault = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK};
    if (sigaltstack(&stack, NULL) || sigaction(SIGTRAP, &trap, NULL) ||
        sigaction(SIGSEGV, &fault, NULL) || sigaction(SIGABRT, &fault, NULL)) {
        perror("Bail out! catching signals");
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    host.copy = malloc((size_t)(static_data_end - static_data));
    host.spare_ram = aligned_alloc(4 * ROW_SIZE, 2 * SPARE_RAM_BYTES);
    host.stack_low = (char *)__builtin_frame_address(0) - DIRECTOR_STACK_BYTES;
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    catch_signals();
    return sweep_all(argc > 1 ? argv[1] : "") ? EXIT_SUCCESS : EXIT_FAILURE;
}
