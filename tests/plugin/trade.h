#ifndef TESTS_PLUGIN_TRADE_H
#define TESTS_PLUGIN_TRADE_H

void trade(void **one, void **other);

#endif
