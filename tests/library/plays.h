/* Ways in which code without the barrier takes a pointer to where the marker has been. */
#ifndef LIBRARY_PLAYS_H
#define LIBRARY_PLAYS_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    VICTIM_BYTES = 64,
    PLACE_WORDS = 192
};

/* The program's own memory: an object, or a variable that the plugin lists. */
union place {
    void *words[PLACE_WORDS];
    char *texts[PLACE_WORDS];
    jmp_buf registers;
};

/* What keeps a play's object alive. */
enum guard {
    BY_A_RULE,         /* of the plugin's, for that function */
    BY_THE_LAST_PAUSE, /* as it goes into the library's own memory */
    BY_THE_LAYER
};

struct play {
    const char *name;
    enum guard guard;

    /* Before the cycle, if not NULL; during it; and after it. The caller drops `victim` after the
     * second, so the first may be its last chance. */
    void (*prepare)(union place *place, char *victim);
    void (*act)(union place *place, char *victim);
    void (*finish)(union place *place);

    /* The library makes the object itself, and leaves it here; then there is no victim. Only a
     * cycle that begins in the middle of the call can lose it. */
    void *(*made)(union place *place);
};

/* plays.c is compiled with the plugin and without. Each list ends with no name. */
extern const struct play guarded_plays[], unguarded_plays[];

/* In vendor.c, which never has the barrier. */
struct vendor_note {
    struct vendor_note *next;
    void *pointer;
};
void vendor_keep(void *pointer);
void *vendor_give_back(void);
void vendor_write(void **slot, void *pointer);
bool vendor_push(struct vendor_note **list, void *pointer);
void *vendor_pop(struct vendor_note **list);
void **vendor_resize(void **block, size_t words);
void **vendor_take(void *(*hook)(size_t, size_t), size_t first, size_t second);

/* In own_name.c. */
int read_own_line(char *line, int size);

/* In stage.c. */
void *take_block(size_t size);
void start_stage(void);
union place *place_number(int number);
uintptr_t make_victim(const struct play *play, union place *place, char *volatile *held);
void act_and_drop(const struct play *play, union place *place, char *volatile *held);
void begin_cycle(void);
void end_cycle(void);
bool survived(const struct play *play, union place *place, uintptr_t hidden);
extern bool has_last_pause;
extern uint32_t (*last_pause_clock)(void);
extern uint32_t last_pause_time;

/* The library's own: whether the next slice scans the stack of whoever ran the last. */
bool lull_is_at_strict_caller(void);

#endif
