/* A UEFI application for clang's Windows target, where `long` has 32 bits and objects are COFF. */
#include "../../garbage/cases.h"
#include <lull/port.h>
#include <lull/roots.h>
#include <lull/selftest.h>
#include <lull/stats.h>
#include <lull/type.h>

enum {
    CONSOLE = 0x3f8,
    POWER = 0xf4,
    PASS = 0x10,
    PROMISED_STACK = 128 << 10,
    NODES = 100
};

struct node {
    struct node *next;
    size_t number;
};
static const struct lull_field fields[] = {LULL_REF(struct node, next)};
static const struct lull_type node_type = {LULL_LAYOUT(struct node, fields)};

static _Alignas(16) char pool[8 << 10];
static struct lull_thread thread;
static struct node *nodes;
static bool kept_garbage;

static void out(uint16_t port, uint8_t byte)
{
    __asm__ volatile("outb %0, %1" : : "a"(byte), "d"(port));
}

void lull_port_log(const char *text)
{
    while (*text)
        out(CONSOLE, (uint8_t)*text++);
}

extern const char image[] __asm__("__ImageBase");

static size_t image_size(void)
{
    const uint32_t header = *(const uint32_t *)(image + 0x3c);
    return *(const uint32_t *)(image + header + 0x50);
}

lull_status lull_port_start(void)
{
    const lull_status status = lull_thread_attach(&thread);
    lull_thread_switch(&thread);
    return status == LULL_OK ? lull_add_root_range(image, image_size()) : status;
}

static void note(bool ok, const char *name)
{
    kept_garbage |= !ok;
    lull_port_log(ok ? "# goes: " : "# stays: ");
    lull_port_log(name);
    lull_port_log("\n");
}

static bool typed_list_survives(void)
{
    for (size_t i = 0; i < 100 * NODES; i++) {
        struct node *node = lull_new(&node_type);
        if (!node)
            return false;
        node->number = i % NODES;
        LULL_STORE(node->next, i % NODES ? nodes : NULL);
        nodes = node;
    }
    lull_collect();
    size_t left = NODES;
    for (const struct node *node = nodes; node && lull_base(node) && node->number == left - 1;
         node = node->next)
        left--;
    nodes = NULL;
    return left == 0 && lull_verify(NULL) == LULL_OK;
}

static __attribute__((noinline)) bool run(void)
{
    static _Alignas(16) char trial[64 << 10]; /* the self-test leaves its addresses on the stack */
    if (lull_selftest(trial, sizeof trial, NULL) != LULL_OK ||
        lull_init(pool, sizeof pool, NULL) != LULL_OK)
        return false;
    lull_port_mask(); /* an interrupt's frame is not Lull's to clear */
    run_garbage_cases(note);
    return !kept_garbage && typed_list_survives();
}

void efi_main(void);
void efi_main(void)
{
    char *const frame = __builtin_frame_address(0);
    thread.stack_high = frame;
    thread.stack_low = frame - PROMISED_STACK;
    lull_port_log("\n");
    out(POWER, run() ? PASS : 0);
}
