#include "manual.h"
#include <lull/port.h>
#include <lull/reserve.h>

struct packet {
    struct packet *next;
};
static const struct lull_field packet_fields[] = {LULL_REF(struct packet, next)};
static const struct lull_type packet_type = {LULL_LAYOUT(struct packet, packet_fields)};

struct sample {
    char bytes[40];
};

static struct packet *received;
static size_t recorded;
static bool in_handler;

bool lull_port_in_handler(void)
{
    return in_handler;
}

static void strict_mode(void)
{
    static _Alignas(16) char ram[64 << 10];
    static struct {
        struct packet *head;
    } queue;
#include "modes/strict-mode-1.inc"
    struct packet *message = lull_new(&packet_type);
#include "modes/strict-mode-2.inc"
    struct lull_config in_force;
    CHECK_OK(lull_get_config(&in_force));
    CHECK(in_force.strict && queue.head == message);
}

void uart_interrupt(void);
#include "modes/interrupt-handlers-2.inc"

static void interrupt_handlers(void)
{
#include "modes/interrupt-handlers-1.inc"
    in_handler = true;
    uart_interrupt();
    uart_interrupt();
    in_handler = false;
    CHECK(received && received->next);
}

static void record_eight_samples(void)
{
    CHECK_REFUSES(lull_reservation_begin(1), LULL_UNBALANCED);
    for (size_t i = 0; i < 8; i++)
        recorded += lull_alloc(sizeof(struct sample)) != NULL;
}

static void settings(void)
{
    struct lull_config before;
    CHECK_OK(lull_get_config(&before));
#include "modes/settings-1.inc"
    CHECK_OK(lull_get_config(&config));
    CHECK_EQ(config.slice_work, before.slice_work / 2);
}

int main(void)
{
    strict_mode();
    interrupt_handlers();
#include "modes/reservations-1.inc"
    CHECK_EQ(recorded, 8);
    settings();
    return 0;
}
