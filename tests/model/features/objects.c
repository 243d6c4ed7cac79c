/* Allocating, resizing, freeing and looking up. */
#include "../model.h"
#include <lull/inline.h>

/* What this program is like. */
static struct {
    enum form forms[4];
    size_t most_small;
    size_t large_one_in;
    size_t special_one_in;
    bool has_tight;
} style;

size_t pick_size(void)
{
    if (!one_in(style.large_one_in))
        return choose(style.most_small);
    if (one_in(2)) /* about a power of two, where rows, tiles and pages end */
        return (GRANULE << (3 + choose(8))) - 2 * GRANULE + choose(4 * GRANULE);
    return choose_scaled(one_in(8) ? 256 << 10 : 8 << 10);
}

static size_t whole_elements(const struct shape *shape, size_t size)
{
    if (!shape)
        return size;
    size -= size % shape->type->size;
    return size || !shape->trailing ? size : shape->type->size;
}

struct order make_order(void)
{
    struct order order = {.form = style.forms[choose(LULL_COUNT(style.forms))]};
    if (!SMALL_PLAN && order.form == TYPED)
        order.shape = pick_shape();
    order.size = order.shape && !one_in(4) ? order.shape->type->size
                                           : whole_elements(order.shape, pick_size());
    if (!SMALL_PLAN && !sim.in_handler && one_in(style.special_one_in)) {
        order.heap = pick_heap();
        order.alignment = one_in(4) ? (size_t)1 << choose_scaled(14) : 0;
    }
    if (!SMALL_PLAN && !sim.in_handler && style.has_tight && one_in(64)) {
        order.alignment = lull_page_size()
                          << (order.shape && lull_page_size() < 4 * LEAST_PAGE ? 2 : choose(2));
        order.size = whole_elements(order.shape, order.alignment * (1 + one_in(4)));
    }
    return order;
}

static void *place_order(const struct order *order)
{
    struct lull_heap *heap = order->heap ? order->heap->lull : NULL;
    bool special = heap || order->alignment;
    if (!SMALL_PLAN && order->nowait)
        return allocate_nowait(order->form, order->size);
    if (!SMALL_PLAN && order->uncollectable)
        return (order->form == DATA ? lull_alloc_uncollectable_data
                                    : lull_alloc_uncollectable)(order->size);
    if (!SMALL_PLAN && !order->shape && special) {
        return order->form == DATA ? lull_heap_alloc_data(heap, order->size, order->alignment)
                                   : lull_heap_alloc(heap, order->size, order->alignment);
    }
    if (order->form == DATA)
        return one_in(2) ? lull_alloc_data(order->size) : lull_alloc_data_inline(order->size);
    if (SMALL_PLAN || !order->shape)
        return one_in(2) ? lull_alloc(order->size) : lull_alloc_inline(order->size);
    const struct lull_type *type = order->shape->type;
    size_t count = order->size / type->size - order->shape->trailing;
    if (special)
        return lull_heap_new(heap, type, count, order->alignment);
    return count == 1 && !order->shape->trailing ? lull_new(type) : lull_new_array(type, count);
}

static void check_zero(const char *bytes, size_t size)
{
    CHECK(!size || (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1)));
}

/* With a small byte, so that no word looks like an address. */
static void fill(char *bytes, size_t size, const struct shape *shape)
{
    int byte = 1 + (int)(model.operations % 7);
    if (shape && shape->special)
        return;
    if (!shape || !shape->pointers) {
        memset(bytes, byte, size);
        return;
    }
    for (size_t at = 0, word = 0; at < size;
         at += WORD, word = word + 1 < shape->words ? word + 1 : 0) {
        if (!(shape->pointers >> word & 1))
            memset(bytes + at, byte, WORD);
    }
}

/* Checks a new object, whose first `kept` bytes were copied from an old one, and shadows it. */
static struct shadow *adopt(char *object, const struct order *order, size_t kept)
{
    size_t size = lull_size(object);
    CHECK_EQ((uintptr_t)object % GRANULE, 0);
    CHECK(!order->alignment || (uintptr_t)object % order->alignment == 0);
    CHECK(!order->heap || !order->heap->bank ||
          are_one_bank(bank_around(object), order->heap->bank));
    CHECK_LE(size - order->size, order->shape ? 0 : GRANULE);
    if (order->form != DATA)
        check_zero(object + kept, size - kept);
    fill(object + kept, size - kept, order->shape);

    struct shadow *shadow = shadow_add(object, size, order->form);
    shadow->shape = order->shape;
    shadow->heap = order->heap;
    shadow->alignment = order->alignment;
    shadow->uncollectable = order->uncollectable;
    CHECK((order->heap && order->heap->bank) || !bank_around(object)->always_closed);
    CHECK(!shadow->tight || (is_border(object) && is_border(object + size)));
    shadow->movable = order->shape && order->shape->type->movable && !sim.in_handler;
    return shadow;
}

static void refused(const struct order *order, size_t stores_before)
{
    if (!SMALL_PLAN && order->nowait) {
        check_nowait_failure();
        return;
    }
    bool simple = !order->heap && !order->shape && !order->uncollectable;
    lull_status why =
        check_failure(simple ? order->size + order->alignment : SIZE_MAX, stores_before);
    if (!SMALL_PLAN && why == LULL_OVER_QUOTA) {
        struct lull_heap_stats stats;
        CHECK(order->heap && order->heap->quota);
        CHECK_OK(lull_get_heap_stats(order->heap->lull, &stats));
        CHECK(model.stores != stores_before ||
              stats.held + order->size + MOST_OBJECT_OVERHEAD + lull_page_size() > stats.quota);
    }
}

/* A type has no room for its word in less than four rows. */
static void check_tightness(const struct shadow *object, const struct order *order)
{
    size_t unit = lull_page_size();
    CHECK(unit);
    if (object->shape && unit < 4 * LEAST_PAGE)
        unit = 4 * LEAST_PAGE;
    if (order->alignment >= unit && order->size && order->size % unit == 0) {
        CHECK(object->tight);
        tally.paths[TIGHT_PAGES]++;
        tally.paths[TIGHT_TYPED] += object->shape != NULL;
    }
}

struct shadow *allocate_as(const struct order *order)
{
    size_t stores = model.stores;
    void *object;
    INTERRUPTIBLY(object = place_order(order));
    if (!object) {
        refused(order, stores);
        return NULL;
    }
    struct shadow *shadow = adopt(object, order, 0);
    if (!SMALL_PLAN)
        check_tightness(shadow, order);
    return shadow;
}

struct shadow *allocate(void)
{
    struct order order = make_order();
    return shadow_count < MOST_SHADOWS - MOST_SHADOWS / 4 ? allocate_as(&order) : NULL;
}

struct shadow *allocate_special(const struct shape *shape)
{
    struct order order = {TYPED, shape->type->size, shape, .heap = pick_heap()};
    struct shadow *object = allocate_as(&order);
    if (object)
        object->noted = true;
    return object;
}

OPERATION(allocate_garbage, IN_THREAD | IN_HANDLER, 60)
{
    allocate();
}

void insert(struct shadow *object)
{
    if (!object || shadow_count > MOST_SHADOWS / 4)
        return;
    struct place place = pick_place();
    if (has_places(object))
        store(place_in(object), target_of(place));
    store(place, object);
}

OPERATION(allocate_and_insert, IN_THREAD | IN_HANDLER, 200)
{
    insert(allocate());
}

/* More children than a small mark stack holds. */
OPERATION(fan_out, IN_THREAD, 2)
{
    struct shadow *parent = pick_object();
    if (!parent || shadow_count > MOST_SHADOWS / 4)
        return;
    hold(parent);
    for (size_t word = 0, made = 0; word < parent->size / WORD && made < 100; word++) {
        if (is_place(parent, word) && !parent->targets[word]) {
            struct shadow *child = allocate();
            if (!child)
                break;
            store((struct place){parent, word}, child);
            model.operations++;
            made++;
        }
    }
    let_go();
}

struct place pick_sole_pointer(void)
{
    struct place place = pick_place();
    const struct shadow *object = target_of(place);
    return object && object->holders == 1 && !object->permanent ? place : (struct place){NULL, 0};
}

void unlink_object(struct place place)
{
    struct shadow *object = target_of(place);
    struct shadow *child = has_places(object) ? target_of(place_in(object)) : NULL;
    store(place, is_off_limits(child) ? NULL : child);
}

bool follow_a_handlers_free(struct shadow *object)
{
    if (lull_base(object->address) != object->address) {
        shadow_forget(object);
        return false;
    }
    shadow_bury(object);
    object->lingering = true;
    model.lingering++;
    return true;
}

OPERATION(free_by_hand, IN_THREAD, 40)
{
    struct place place = pick_sole_pointer();
    struct shadow *object = target_of(place);
    if (!object)
        return;
    void *address = object->address;
    unlink_object(place);
    FREEING(object, lull_free(address));
    CHECK_ERROR(LULL_OK);
}

/* Moves the shadow of an object to where lull_realloc has put it. */
static struct shadow *follow(struct shadow *old, char *moved, const struct order *order)
{
    size_t kept = order->size < old->size ? order->size : old->size;
    CHECK(memcmp(moved, old->copy, kept) == 0);
    struct shadow *object = adopt(moved, order, kept);
    for (size_t word = 0; old->links && word < kept / WORD; word++)
        shadow_link(object, word, old->targets[word]);
    object->noted = old->noted;
    if (old->noted)
        TELL_FEATURES(resized, old, object);
    let_go();
    if (!object->uncollectable)
        hold(object);
    shadow_forget(old);
    return object;
}

static bool has_decoy(const struct shadow *object)
{
    for (size_t word = 0; word < object->size / WORD; word++) {
        if (!object->targets[word] && bank_around(((void **)object->copy)[word]))
            return true;
    }
    return false;
}

static size_t pick_new_size(const struct shadow *object)
{
    if (!SMALL_PLAN && object->tight && one_in(2))
        return choose(4) * lull_page_size();
    return one_in(2) ? pick_size() : choose(object->size + object->size / 2 + 2 * GRANULE);
}

/* NULL if what follows it is in use. */
static void *resize_in_place(void *address, size_t size)
{
    size_t cycles = stats_now().counters.cycles;
    lull_status status;
    INTERRUPTIBLY(status = lull_resize(address, size));
    CHECK_EQ(stats_now().counters.cycles, cycles);
    CHECK(status == LULL_OK || status == LULL_IN_USE);
    CHECK_ERROR(status);
    return status == LULL_OK ? address : NULL;
}

struct shadow *resize(struct shadow *object)
{
    struct order order = {object->form,      whole_elements(object->shape, pick_new_size(object)),
                          object->shape,     object->heap,
                          object->alignment, .uncollectable = object->uncollectable};
    if (order.size % WORD && order.size / WORD < object->size / WORD && has_places(object))
        store((struct place){object, order.size / WORD}, NULL); /* half a pointer is no use */

    size_t stores = model.stores;
    bool may_move = one_in(2);
    void *moved;
    shadow_unmap(object);
    object->resizing = true;
    if (may_move)
        INTERRUPTIBLY(moved = lull_realloc(object->address, order.size));
    else
        moved = resize_in_place(object->address, order.size);
    object->resizing = false;
    CHECK(moved == object->address || order.size > object->size);
    if (moved == object->address)
        tally.paths[order.size > object->size ? GROWN_IN_PLACE : SHRUNK_IN_PLACE]++;
    else if (model.regions && object->form == TYPED && has_decoy(object))
        revive_garbage(); /* it is moved by lull_copy, which takes a decoy for a pointer */
    if (moved)
        return follow(object, moved, &order);
    shadow_map(object);
    order.alignment =
        (uintptr_t)object->address & -(uintptr_t)object->address; /* Lull may keep that */
    if (may_move)
        refused(&order, stores);
    return object;
}

OPERATION(reallocate, IN_THREAD, 40)
{
    struct place place = pick_sole_pointer();
    struct shadow *object = target_of(place);
    if (!object || (object->shape && object->shape->special))
        return;
    hold(object);
    store(place, NULL);
    object = resize(object);
    store(pick_place(), object);
    let_go();
}

OPERATION(look_up_an_object, IN_THREAD | IN_HANDLER, 20)
{
    const struct shadow *object = pick_object();
    if (object) {
        const char *inside = object->address + choose(shadow_reach(object) + 1);
        CHECK_EQ(lull_base(inside), object->address);
        check_size(object, inside);
    }
}

OPERATION(look_up_any_address, IN_THREAD, 10)
{
    const struct bank *bank = pick_bank();
    const char *address = bank->base - GRANULE + choose(bank->size + 2 * GRANULE);
    const char *base = lull_base(address);
    if (base) {
        const struct shadow *object = shadow_at(base);
        CHECK(object && object->address == base && object->form < RAW_PAGES);
        CHECK_LT(address - base, object->size + MOST_OBJECT_OVERHEAD);
    }
}

static void start(void)
{
    for (size_t i = 0; i < LULL_COUNT(style.forms); i++)
        style.forms[i] = i && one_in(2) ? style.forms[0]
                         : i            ? choose(TYPED + 1)
                                        : PLAIN + choose(2);
    for (size_t i = 0; SMALL_PLAN && i < LULL_COUNT(style.forms); i++)
        style.forms[i] = style.forms[i] == DATA ? DATA : PLAIN;
    style.most_small = GRANULE << (1 + choose(4));
    style.large_one_in = (size_t)16 << choose(6);
    style.special_one_in = (size_t)1 << choose(6);
    style.has_tight = one_in(3);
    if (model.regions) {
        for (size_t i = choose(2); i < LULL_COUNT(style.forms); i++)
            style.forms[i] = TYPED;
        style.special_one_in *= 8;
    }
}

FEATURE(.start = start)
