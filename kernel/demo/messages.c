/* Packets of data in many sizes, sent to a second thread that checks each. */
#include "../mailbox.h"
#include "../memory.h"
#include "../report.h"
#include "../thread.h"
#include "workload.h"

#include <hal/kernel.h>

#define MOST_WORDS 256

struct channel {
    struct mailbox *mailbox;
    struct thread *receiver;
    uint32_t most_words;
    uint32_t sent;
    uint32_t received;
};

static const struct lull_field channel_fields[] = {
    LULL_REF(struct channel, mailbox),
    LULL_REF(struct channel, receiver),
};
static const struct lull_type channel_type = {LULL_LAYOUT(struct channel, channel_fields)};

static uint32_t words_in_packet(const struct channel *channel, uint32_t serial)
{
    return 1 + (stamp(serial) >> 16) % channel->most_words;
}

static void send(const struct channel *channel, uint32_t *packet)
{
    if (!mailbox_send(channel->mailbox, packet))
        must_succeed(lull_take_error(), "sending a message");
}

/* Ends at an empty message. */
static void receive(void *arg)
{
    struct channel *channel = arg;
    for (const uint32_t *packet; (packet = mailbox_receive(channel->mailbox));) {
        const uint32_t serial = channel->received++;
        const uint32_t words = words_in_packet(channel, serial);
        for (uint32_t i = 0; i < words; i++)
            if (packet[i] != stamp(serial) + i)
                kernel_panic("packet %p has been overwritten", (const void *)packet);
    }
}

static void *begin(size_t live)
{
    struct channel *channel = must_exist(lull_new(&channel_type), "a channel");
    channel->most_words = live / 16 < MOST_WORDS ? (uint32_t)(live / 16 + 1) : MOST_WORDS;
    LULL_STORE(channel->mailbox, must_exist(mailbox_create(), "a mailbox"));
    LULL_STORE(
        channel->receiver,
        must_exist(thread_create("receiver", PRIORITY_NORMAL, receive, channel), "a thread"));
    return channel;
}

static size_t step(void *state)
{
    struct channel *channel = state;
    const uint32_t serial = channel->sent++;
    const uint32_t words = words_in_packet(channel, serial);
    uint32_t *packet = must_exist(lull_alloc_data(words * sizeof(*packet)), "a packet");
    for (uint32_t i = 0; i < words; i++)
        packet[i] = stamp(serial) + i;
    send(channel, packet);
    return words * sizeof(*packet);
}

static void end(void *state)
{
    struct channel *channel = state;
    send(channel, NULL);
    thread_join(channel->receiver);
    CHECK(channel->received == channel->sent);
}

const struct workload message_workload = {"messages", begin, step, end};
