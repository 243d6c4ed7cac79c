#include "mailbox.h"

#include "lock.h"
#include "scheduler.h"

struct message {
    struct message *next;
    void *payload;
};

/* Changed under the kernel's lock. */
struct mailbox {
    struct message *first;
    struct message *last;
    struct thread_queue receivers;
};

static const struct lull_field message_fields[] = {
    LULL_REF(struct message, next),
    LULL_REF(struct message, payload),
};
static const struct lull_type message_type = {LULL_LAYOUT(struct message, message_fields)};

static const struct lull_field mailbox_fields[] = {
    LULL_REF(struct mailbox, first),
    LULL_REF(struct mailbox, last),
    LULL_REF(struct mailbox, receivers.first),
};
static const struct lull_type mailbox_type = {LULL_LAYOUT(struct mailbox, mailbox_fields)};

struct mailbox *mailbox_create(void)
{
    return lull_new(&mailbox_type);
}

bool mailbox_send(struct mailbox *mailbox, void *payload)
{
    struct message *message = lull_new(&message_type);
    if (!message)
        return false;
    LULL_STORE(message->payload, payload);

    const uintptr_t saved = kernel_lock();
    struct message **end = mailbox->last ? &mailbox->last->next : &mailbox->first;
    LULL_STORE(*end, message);
    LULL_STORE(mailbox->last, message);
    scheduler_wake_one(&mailbox->receivers);
    kernel_unlock(saved);
    scheduler_switch_if_due();
    return true;
}

void *mailbox_receive(struct mailbox *mailbox)
{
    const uintptr_t saved = kernel_lock();
    while (!mailbox->first)
        scheduler_wait(&mailbox->receivers, saved);
    struct message *message = mailbox->first;
    LULL_STORE(mailbox->first, message->next);
    if (!mailbox->first)
        LULL_STORE(mailbox->last, NULL);
    kernel_unlock(saved);

    /* Otherwise one stale word that points here would keep every later message alive. */
    LULL_STORE(message->next, NULL);
    return message->payload;
}
