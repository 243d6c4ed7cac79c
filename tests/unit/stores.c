/* Copy, move, exchange and compare-and-swap. */
#include "unit.h"
#include <lull/store.h>

enum {
    SPAN = 6 * sizeof(void *)
};

/* Compares with memmove, for every aligned pair of places and every size. */
static void check_against_memmove(bool moves)
{
    _Alignas(void *) unsigned char got[2 * SPAN], wanted[2 * SPAN], kept[SPAN];
    for (size_t to = 0; to < SPAN; to += sizeof(void *)) {
        for (size_t from = 0; from < SPAN; from += sizeof(void *)) {
            for (size_t size = 0; size <= SPAN; size++) {
                for (size_t i = 0; i < sizeof got; i++)
                    got[i] = wanted[i] = (unsigned char)(i + 1);
                memcpy(kept, wanted + from, size);
                memset(wanted + from, 0, moves ? size : 0);
                memcpy(wanted + to, kept, size);
                CHECK_OK(moves ? lull_move(got + to, got + from, size)
                               : lull_copy(got + to, got + from, size));
                CHECK(!memcmp(got, wanted, sizeof got));
            }
        }
    }
    CHECK_REFUSES(lull_copy(got + 1, got, 1), LULL_MISALIGNED);
    CHECK_REFUSES(lull_move(got, got + 1, 1), LULL_MISALIGNED);
}

TEST(copying_is_memmove)
{
    check_against_memmove(false);
}

TEST(moving_also_zeroes_what_it_leaves)
{
    check_against_memmove(true);
}

/* Takes the only reference to a white object, and has `store` put it in one that was born marked.
 */
static void check_barrier(void (*store)(struct node *into, void *pointer))
{
    struct node *from = keep(lull_new(&node_type));
    void *moved = lull_alloc_data(1);
    LULL_STORE(from->other, moved);
    step_until(LULL_MARKING);
    struct node *into = keep(lull_new(&node_type));
    store(into, moved);
    LULL_STORE(from->other, NULL);
    step_until(LULL_RESTING);
    CHECK_EQ(into->other, moved);
    CHECK(is_alive(moved));

    CHECK_OK(lull_seal());
    LULL_STORE(into->other, NULL);
    CHECK_OK(lull_seal());
    store(into, lull_alloc_data(1));
    lull_collect();
    CHECK(is_alive(into->other));
}

static void by_copy(struct node *into, void *pointer)
{
    struct node whole = {.other = pointer};
    CHECK_OK(lull_copy(into, &whole, sizeof whole));
}

static void by_exchange(struct node *into, void *pointer)
{
    CHECK(!LULL_EXCHANGE(into->other, pointer));
    CHECK_EQ(LULL_EXCHANGE(into->other, pointer), pointer);
}

static void by_swap_in_a_handler(struct node *into, void *pointer)
{
    AS_HANDLER(CHECK(!LULL_COMPARE_AND_SWAP(into->other, into, pointer) && !into->other));
    AS_HANDLER(CHECK(LULL_COMPARE_AND_SWAP(into->other, NULL, pointer)));
}

TEST(copying_has_the_barrier)
{
    check_barrier(by_copy);
}

TEST(exchange_has_the_barrier)
{
    check_barrier(by_exchange);
}

TEST(compare_and_swap_has_the_barrier)
{
    check_barrier(by_swap_in_a_handler);
}
