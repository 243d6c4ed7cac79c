/* Firmware for GDB to look into: it keeps a list of three sessions, and stops at board_power_off.
 */
#include <lull.h>
#include <lull/type.h>

struct session {
    struct session *next;
};
static const struct lull_field fields[] = {LULL_REF(struct session, next)};
static const struct lull_type type = {LULL_LAYOUT(struct session, fields)};

struct session *volatile sessions;

/* qemu/debug.py stops at these two. */
void kernel_main(void);
void board_power_off(void);

__attribute__((used, noinline)) void board_power_off(void)
{
    __asm__ volatile("" : : : "memory");
}

__attribute__((used, noinline)) void kernel_main(void)
{
    static _Alignas(16) char pool[8 << 10];
    lull_init(pool, sizeof pool, NULL);
    for (int i = 0; i < 3; i++) {
        struct session *session = lull_new(&type);
        session->next = sessions;
        sessions = session;
    }
    board_power_off();
}

int main(void)
{
    kernel_main();
    return 0;
}
