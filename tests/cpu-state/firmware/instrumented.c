/* The self-test, for builds in which the compiler adds code to every function. */
#include <lull/port.h>
#include <lull/selftest.h>
#include <stdio.h>

#define HOOK __attribute__((used, no_instrument_function, no_stack_protector))

/* A hook may use every register that a call may. */
__attribute__((always_inline, no_instrument_function)) static inline void use_registers(void)
{
    __asm__ volatile(".syntax unified\nmovs r0, #0; movs r1, #0; movs r2, #0; movs r3, #0"
                     :
                     :
                     : "r0", "r1", "r2", "r3", "cc");
}

void __cyg_profile_func_enter(void *function, void *caller);
HOOK void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)function;
    (void)caller;
    use_registers();
}

void __cyg_profile_func_exit(void *function, void *caller);
HOOK void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)function;
    (void)caller;
    use_registers();
}

/* -pg pushes lr and calls this, which must pop it and keep the arguments. */
void __gnu_mcount_nc(void);
HOOK __attribute__((naked)) void __gnu_mcount_nc(void)
{
    __asm__("push {r0}\n"
            "ldr r0, [sp, #4]\n"
            "mov ip, lr\n"
            "mov lr, r0\n"
            "pop {r0}\n"
            "add sp, #4\n"
            "bx ip");
}

void lull_port_log(const char *text)
{
    (void)fputs(text, stdout);
}

int main(void)
{
    static void *pool[LULL_SELFTEST_MIN_SIZE / sizeof(void *)];
    return lull_selftest(pool, sizeof pool, NULL) != LULL_OK;
}
