/* These timers keep a name and an ID, and never expire. */
#ifndef DOUBLE_TIMERS_H
#define DOUBLE_TIMERS_H

#include "FreeRTOS.h"

typedef struct timer *TimerHandle_t;
typedef void (*TimerCallbackFunction_t)(TimerHandle_t timer);

TimerHandle_t xTimerCreate(const char *name, TickType_t period, BaseType_t reloads, void *id,
                           TimerCallbackFunction_t callback);
TimerHandle_t xTimerCreateStatic(const char *name, TickType_t period, BaseType_t reloads, void *id,
                                 TimerCallbackFunction_t callback, StaticTimer_t *block);
void vTimerSetTimerID(TimerHandle_t timer, void *id);
BaseType_t xTimerDelete(TimerHandle_t timer, TickType_t ticks);

#endif
