/* Changing the graph. */
#include "../model.h"

OPERATION(copy_a_pointer, IN_THREAD | IN_HANDLER, 80)
{
    struct shadow *object = pick_object();
    struct place place = pick_place();
    if (!target_of(place) || one_in(4))
        INTERRUPTIBLY(store(place, object));
}

/* How an object hides from a marker: from a place not yet scanned to one that is. */
OPERATION(swap_pointers, IN_THREAD | IN_HANDLER, 200)
{
    struct place one = pick_place();
    struct place other = pick_place();
    struct shadow *object = target_of(one);
    store(one, target_of(other));
    store(other, object);
}

OPERATION(drop_a_pointer, IN_THREAD | IN_HANDLER, 30)
{
    store(pick_place(), NULL);
}

/* An address in a data object, or outside a type's fields, keeps nothing alive. */
OPERATION(write_a_decoy, IN_THREAD | IN_HANDLER, 20)
{
    struct shadow *holder = pick_object();
    const struct shadow *decoy = pick_object();
    if (!holder || !decoy || holder->form == PLAIN || holder->size < WORD)
        return;
    size_t word = choose(holder->size / WORD);
    if (!is_place(holder, word))
        store_integer(holder, word, (uintptr_t)decoy->address);
}

/* A field may point outside Lull's memory. No bank ever lies at the border of two plots. */
OPERATION(store_a_foreign_pointer, IN_THREAD, 5)
{
    struct place place = pick_place();
    if (!target_of(place))
        store_integer(place.holder, place.word, (uintptr_t)arena + choose(4) * (ARENA_BYTES / 4));
}
