/* With one CPU, the lock is enough to keep every heap thread still. */
#ifndef LULL_REGIONS_OTHERS_H
#define LULL_REGIONS_OTHERS_H

static inline void lull_stop_others(void)
{
}

static inline void lull_resume_others(void)
{
}

#endif
