#include "mailbox.h"
#include "test.h"

#define MESSAGES 20

static void send_numbers(void *mailbox)
{
    for (unsigned i = 0; i < MESSAGES; i++) {
        unsigned *number = must_exist(lull_alloc_data(sizeof(*number)), "a number");
        *number = i;
        CHECK(mailbox_send(mailbox, number));
    }
}

static void receive_numbers(struct mailbox *mailbox)
{
    for (unsigned i = 0; i < MESSAGES; i++) {
        const unsigned *number = mailbox_receive(mailbox);
        CHECK(lull_base(number) == number && *number == i);
    }
}

TEST(mailbox_keeps_waiting_messages_alive_and_in_order)
{
    struct mailbox *mailbox = must_exist(mailbox_create(), "a mailbox");
    thread_join(start(PRIORITY_NORMAL, send_numbers, mailbox));
    lull_collect();
    receive_numbers(mailbox);
}

TEST(mailbox_wakes_a_receiver_that_came_first)
{
    struct mailbox *mailbox = must_exist(mailbox_create(), "a mailbox");
    struct thread *sender = start(PRIORITY_LOW, send_numbers, mailbox);
    receive_numbers(mailbox);
    thread_join(sender);
}
