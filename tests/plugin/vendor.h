/* A library without the barrier, which is interrupted at the worst moment. */
#include <stdbool.h>

struct parcel {
    void *words[12];
};

#ifdef __cplusplus
extern "C" {
#endif

/* Puts an object at the far end of a long list. */
void vendor_fill(void);

/* Moves that object into the result's first word, and is preempted until the cycle is over. */
struct parcel vendor_pop(void);

/* While this is set, the next memcpy meets a young collection in the middle of its first word. */
extern bool interrupts_memcpy;

void wipe_stack(void);

#ifdef __cplusplus
}
#endif
