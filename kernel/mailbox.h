/* Messages between heap threads, delivered in order. Nobody frees a message or its payload. */
#ifndef KERNEL_MAILBOX_H
#define KERNEL_MAILBOX_H

#include <stdbool.h>

struct mailbox;

/* NULL or false if memory ran out. */
struct mailbox *mailbox_create(void);
bool mailbox_send(struct mailbox *mailbox, void *payload);

/* Waits for a message, and returns its payload. */
void *mailbox_receive(struct mailbox *mailbox);

#endif
