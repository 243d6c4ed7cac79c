/* Short marking, for a program that is built with the plugin. */
#ifndef LULL_FEATURES_HURRY_H
#define LULL_FEATURES_HURRY_H

/* The settings have changed. Needs the lock. */
void lull_hurry_apply(void);

#endif
