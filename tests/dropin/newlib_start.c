/* From reset to main, with newlib's semihosting. */
#include <stdlib.h>

extern char lull_port_stack_high[];
void initialise_monitor_handles(void);
void __libc_init_array(void);
int main(void);
void _init(void);
void _fini(void);

__attribute__((used)) void _init(void)
{
}

__attribute__((used)) void _fini(void)
{
}

static void reset(void)
{
    initialise_monitor_handles();
    __libc_init_array();
    exit(main());
}

__attribute__((used, section(".vectors"))) static const struct {
    void *stack;
    void (*reset)(void);
} vectors = {lull_port_stack_high, reset};
