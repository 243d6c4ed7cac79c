/* With no spare byte, a pointer just past an object's end keeps it only from a stack or a register.
 * The small plan runs these too. */
#include "unit.h"

static struct sim_thread other;

static void start_without_spare_bytes(void)
{
    sim_restart(&(struct lull_config){.no_spare_byte = true});
    sim_attach(&other);
}

TEST(a_stack_or_a_register_keeps_an_object_by_a_pointer_just_past_its_end)
{
    void **places[] = {&sim.main.stack[0], &sim.main.stack[SIM_STACK_WORDS - 1], &other.stack[9],
                       &other.registers[2]};
    for (size_t size = GRANULE_SIZE; size <= 16 * KIB; size *= 8) {
        for (size_t i = 0; i < LULL_COUNT(places); i++) {
            start_without_spare_bytes();
            char *object = lull_alloc(size);
            void *child = *(void **)object = lull_alloc_data(3 * GRANULE_SIZE);
            *places[i] = object + size;
            lull_collect();
            CHECK(is_alive(object) && is_alive(child));
            *places[i] = NULL;
            lull_collect();
            CHECK(!is_alive(object));
        }
    }
}

TEST(a_stack_full_of_such_pointers_keeps_the_objects_on_both_sides_of_each)
{
    start_without_spare_bytes();
    char *objects[2 * SIM_STACK_WORDS];
    for (size_t i = 0; i < LULL_COUNT(objects); i++)
        objects[i] = lull_alloc(GRANULE_SIZE);
    for (size_t i = 0; i < SIM_STACK_WORDS; i++) {
        char *one = objects[2 * i];
        char *next = objects[2 * i + 1];
        other.stack[i] = (one < next ? one : next) + GRANULE_SIZE;
    }
    lull_collect();
    for (size_t i = 0; i < LULL_COUNT(objects); i++)
        CHECK(is_alive(objects[i]) || objects[i] + GRANULE_SIZE != other.stack[i / 2]);
    for (size_t i = 0; i < SIM_STACK_WORDS; i++)
        CHECK(is_alive(other.stack[i]));
}

TEST(a_pointer_in_memory_just_past_an_objects_end_does_not_keep_it)
{
    start_without_spare_bytes();
    void **root = make_roots(1);
    char *by_root = lull_alloc(GRANULE_SIZE);
    lull_alloc(4 * GRANULE_SIZE);
    char *by_object = lull_alloc(GRANULE_SIZE);
    lull_alloc(4 * GRANULE_SIZE);
    *root = by_root + GRANULE_SIZE;
    *(void **)keep(lull_alloc(GRANULE_SIZE)) = by_object + GRANULE_SIZE;
    lull_collect();
    CHECK(!is_alive(by_root) && !is_alive(by_object));
}
