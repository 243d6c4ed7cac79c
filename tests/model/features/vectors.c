/* Vectors, whose pointers lie in a data object that belongs to the holder. */
#include "../model.h"
#include <lull/store.h>

struct vector {
    void *next;
    void **items;
    size_t length;
};

static const struct lull_field vector_fields[] = {
    LULL_REF(struct vector, next),
    LULL_VECTOR_REFS(struct vector, items, length),
};
static const struct lull_type vector_type = {LULL_LAYOUT(struct vector, vector_fields)};
static const struct shape vector_shape = {&vector_type, 3, 1, .special = true};

/* The collector must take it for data. The model treats it as guarded pointers. */
static struct shadow *allocate_buffer(size_t length)
{
    struct shadow *data = allocate_as(&(struct order){.form = DATA, .size = length * WORD});
    if (!data)
        return NULL;
    void *address = memset(data->address, 0, data->size);
    size_t size = data->size;
    shadow_forget(data);
    struct shadow *buffer = shadow_add(address, size, PLAIN);
    buffer->owned = true;
    return buffer;
}

static void grow(struct shadow *holder)
{
    struct vector *vector = (struct vector *)holder->address;
    hold(holder);
    struct shadow *buffer = allocate_buffer(vector->length + 1 + choose_scaled(60));
    if (buffer) {
        CHECK_OK(lull_copy(buffer->address, vector->items, vector->length * WORD));
        memcpy(buffer->copy, buffer->address, vector->length * WORD);
        for (size_t word = 0; word < vector->length; word++) {
            shadow_link(buffer, word, holder->targets[1]->targets[word]);
            shadow_link(holder->targets[1], word, NULL); /* even if it is permanent */
        }
        LULL_STORE(vector->items, (void **)buffer->address);
        LULL_SET(vector->length, buffer->size / WORD);
        memcpy(holder->copy, vector, sizeof *vector);
        shadow_link(holder, 1, buffer);
    }
    let_go();
}

OPERATION(make_or_grow_a_vector, IN_THREAD, 8)
{
    struct shadow *holder = pick_object();
    if (!holder || holder->shape != &vector_shape)
        holder = allocate_special(&vector_shape);
    else if (((struct vector *)holder->address)->length > 200)
        return;
    if (holder) {
        bool fresh = !holder->targets[1];
        grow(holder);
        if (fresh)
            insert(holder);
    }
}
