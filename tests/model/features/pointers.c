/* Changing the graph. */
#include "../model.h"
#include <lull/store.h>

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
    if (!holder || !decoy || holder->form == PLAIN || holder->noted || holder->size < WORD)
        return;
    size_t word = choose(holder->size / WORD);
    if (!is_place(holder, word))
        store_integer(holder, word, (uintptr_t)decoy->address);
    else if (is_tagged((struct place){holder, word}) && !holder->targets[word])
        store_integer(holder, word, (uintptr_t)decoy->address + 1);
}

/* A field may point outside Lull's memory. No bank ever lies at the border of two plots. */
OPERATION(store_a_foreign_pointer, IN_THREAD, 5)
{
    struct place place = pick_place();
    if (!target_of(place))
        store_integer(place.holder, place.word, (uintptr_t)arena + choose(4) * (ARENA_BYTES / 4));
}

/* Lull moves the pointer, so the shadow only follows. */
INCREMENTAL_OPERATION(exchange_a_pointer, IN_THREAD | IN_HANDLER, 20)
{
    struct shadow *object = pick_object();
    struct place place = pick_place();
    if (!object || !place.holder)
        return;
    void **slot = (void **)place.holder->address + place.word;
    void *old = *slot;
    void *address = pointer_for(place, object, object->address);
    CHECK(!LULL_COMPARE_AND_SWAP(*slot, (void *)&model, address));
    if (one_in(2))
        CHECK_EQ(LULL_EXCHANGE(*slot, address), old);
    else
        CHECK(LULL_COMPARE_AND_SWAP(*slot, old, address));
    memcpy(place.holder->copy + place.word * WORD, &address, WORD);
    shadow_link(place.holder, place.word, object);
    model.stores++;
}

/* Shifts whole elements within one array, in either direction. */
INCREMENTAL_OPERATION(shift_elements, IN_THREAD | IN_HANDLER, 10)
{
    struct shadow *array = pick_object();
    if (!array || !has_places(array) || array->noted || array->size > 4096)
        return;
    for (size_t word = 0; word < array->size / WORD; word++) {
        if (is_off_limits(array->targets[word]))
            return;
    }
    size_t step = array->shape ? array->shape->words : 1;
    size_t length = array->size / WORD / step;
    size_t words = choose(length + 1) * step;
    size_t from = choose(length - words / step + 1) * step;
    size_t to = choose(length - words / step + 1) * step;
    bool moves = one_in(2);

    memmove(array->copy + to * WORD, array->copy + from * WORD, words * WORD);
    for (size_t i = 0; i < words; i++) {
        size_t word = to < from ? i : words - 1 - i;
        shadow_link(array, to + word, array->targets[from + word]);
        if (!array->targets[to + word] && bank_around(((void **)array->copy)[to + word]))
            revive_garbage(); /* lull_copy takes a decoy for a pointer */
    }
    for (size_t word = from; moves && word < from + words; word++) {
        if (word - to >= words) {
            memset(array->copy + word * WORD, 0, WORD);
            shadow_link(array, word, NULL);
        }
    }
    void **start = (void **)array->address;
    CHECK_OK(moves ? lull_move(start + to, start + from, words * WORD)
                   : lull_copy(start + to, start + from, words * WORD));
    model.stores++;
}
