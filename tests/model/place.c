/* Getting at pointers, and storing them, as a correct program would. */
#include "model.h"

enum {
    MOST_SHARED_ROOTS = 16
};

static struct shadow *shared_roots[MOST_SHARED_ROOTS];
static size_t shared_root_count;

void share_root(struct shadow *root)
{
    CHECK_LT(shared_root_count, MOST_SHARED_ROOTS);
    shared_roots[shared_root_count++] = root;
}

void unshare_root(const struct shadow *root)
{
    size_t i = 0;
    while (shared_roots[i] != root)
        i++;
    shared_roots[i] = shared_roots[--shared_root_count];
}

bool has_promised(enum lull_promise promise)
{
    return model.config.strict || model.config.promises & promise ||
           (promise == LULL_FIELDS_USE_THE_BARRIER && model.regions);
}

bool is_off_limits(const struct shadow *object)
{
    return sim.in_handler && object && object->movable &&
           has_promised(LULL_HANDLERS_HIDE_NO_POINTERS);
}

bool has_places(const struct shadow *shadow)
{
    return shadow->form != DATA && shadow->form != RAW_PAGES &&
           shadow->size / WORD > shadow->first_word && (!shadow->shape || shadow->shape->pointers);
}

bool is_place(const struct shadow *shadow, size_t word)
{
    const struct shape *shape = shadow->shape;
    return has_places(shadow) && word >= shadow->first_word &&
           (!shape || shape->pointers >> word % shape->words & 1);
}

/* Mostly near either end: that is where mistakes are, and it lets walks find what was stored. */
struct place place_in(struct shadow *holder)
{
    size_t words = holder->size / WORD - holder->first_word;
    size_t way = choose(8);
    size_t word = way < 2 || words < 3 ? choose(words) : way < 5 ? way / 4 : words - 1 - way / 7;
    word += holder->first_word;
    const struct shape *shape = holder->shape;
    if (shape) {
        size_t within = word % shape->words;
        uint64_t later = shape->pointers >> within;
        word += later ? (size_t)__builtin_ctzll(later)
                      : 63 - (size_t)__builtin_clzll(shape->pointers) - within;
    }
    return (struct place){holder, word};
}

static struct shadow *pick_root(void)
{
    size_t own = sim.in_handler ? 0 : 3;
    if (!own && !shared_root_count)
        return NULL;
    size_t pick = choose(shared_root_count + own);
    if (pick < shared_root_count)
        return shared_roots[pick];
    return pick == shared_root_count ? model.registers : model.stack;
}

static struct shadow *load(struct place place)
{
    if (memcmp(place.holder->address + place.word * WORD, place.holder->copy + place.word * WORD,
               WORD) != 0)
        FAIL("word %zu of the object at %p has changed", place.word, (void *)place.holder->address);
    return target_of(place);
}

/* A special object may lead to a vector's buffer, or to a foreign object. */
static struct shadow *maybe_enter(struct shadow *holder)
{
    struct shadow *inner = holder->shape && holder->shape->special ? holder->targets[1] : NULL;
    return inner && !(sim.in_handler && inner->form == FOREIGN) && !one_in(4) ? inner : holder;
}

struct place pick_place(void)
{
    struct shadow *holder = pick_root();
    if (!holder)
        return (struct place){NULL, 0};
    for (size_t steps = choose(12);; steps--) {
        struct place place = place_in(holder);
        if (is_off_limits(target_of(place)))
            return (struct place){NULL, 0};
        holder = load(place);
        if (!steps || !holder || !has_places(holder))
            return place;
        holder = maybe_enter(holder);
    }
}

struct shadow *pick_object(void)
{
    struct place place = pick_place();
    if (target_of(place))
        return target_of(place);
    struct shadow *holder = place.holder;
    return holder && holder->form < RAW_PAGES && !holder->owned && !holder->uncollectable ? holder
                                                                                          : NULL;
}

bool is_tagged(struct place place)
{
    const struct shape *shape = place.holder->shape;
    return shape && shape->tagged && shape->tagged >> place.word % shape->words & 1;
}

static void *somewhere_in(const struct shadow *target)
{
    size_t way = choose(8);
    if (way < 6)
        return target->address;
    return target->address + (way == 6 ? shadow_reach(target) : choose(shadow_reach(target) + 1));
}

/* Most programs keep their contexts off the borders, and so can say exactly what must go. */
void *pointer_for(struct place place, const struct shadow *target, char *address)
{
    if (place.holder->form != CONTEXT)
        return address;
    if (!model.on_borders)
        return address + (address == target->address && is_border(address));
    return !SMALL_PLAN && target->form < RAW_PAGES && one_in(2) ? target->address + target->size
                                                                : address;
}

/* The shadow comes first, as a handler may arrive inside the barrier. */
void store(struct place place, struct shadow *target)
{
    struct shadow *holder = place.holder;
    if (!holder)
        return;
    void *value = NULL;
    if (target)
        value =
            is_tagged(place) ? target->address : pointer_for(place, target, somewhere_in(target));
    shadow_link(holder, place.word, target);
    memcpy(holder->copy + place.word * WORD, &value, WORD);
    model.stores++;

    void **slot = (void **)holder->address + place.word;
    bool is_field = holder->form == TYPED || holder->form == ROOT_SLOTS || holder->owned;
    if ((is_field && (has_promised(LULL_FIELDS_USE_THE_BARRIER) || holder->guarded || one_in(4))) ||
        ((model.barrier_everywhere || model.config.strict) && holder->form != CONTEXT))
        LULL_STORE(*slot, value);
    else
        *slot = value;
}

void store_integer(struct shadow *holder, size_t word, uintptr_t value)
{
    memcpy(holder->address + word * WORD, &value, WORD);
    memcpy(holder->copy + word * WORD, &value, WORD);
}

void hold(struct shadow *object)
{
    size_t word = 0;
    while (model.registers->targets[word])
        word++;
    CHECK_LT(word, MOST_HELD);
    store((struct place){model.registers, word}, object);
}

void let_go(void)
{
    for (size_t word = 0; word < MOST_HELD && model.registers->targets[word]; word++)
        store((struct place){model.registers, word}, NULL);
}
