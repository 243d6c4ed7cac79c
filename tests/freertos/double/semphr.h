#ifndef DOUBLE_SEMPHR_H
#define DOUBLE_SEMPHR_H

#include "FreeRTOS.h"

typedef struct mutex *SemaphoreHandle_t;

SemaphoreHandle_t xSemaphoreCreateMutex(void);
BaseType_t xSemaphoreTake(SemaphoreHandle_t mutex, TickType_t ticks);
BaseType_t xSemaphoreGive(SemaphoreHandle_t mutex);

#endif
