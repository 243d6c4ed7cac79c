#ifndef DOUBLE_QUEUE_H
#define DOUBLE_QUEUE_H

#include "FreeRTOS.h"

typedef struct queue *QueueHandle_t;

QueueHandle_t xQueueCreate(UBaseType_t length, UBaseType_t item_size);
QueueHandle_t xQueueGenericCreateStatic(UBaseType_t length, UBaseType_t item_size, uint8_t *storage,
                                        StaticQueue_t *block, uint8_t type);
#define xQueueCreateStatic(...) xQueueGenericCreateStatic(__VA_ARGS__, 0)

BaseType_t xQueueSend(QueueHandle_t queue, const void *item, TickType_t ticks);
#define xQueueSendFromISR(queue, item, woken) xQueueSend(queue, item, 0)
BaseType_t xQueueReceive(QueueHandle_t queue, void *item, TickType_t ticks);

#endif
