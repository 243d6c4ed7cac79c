/* Where the barrier goes, and where it does not. A function's name says what its code must have. */
#include <lull/plugin.h>

struct pair {
    void *first, *second;
};
struct block {
    void *words[9];
};
struct counted {
    uintptr_t count;
    char *cursor;
};

void show(void *local);
void *shared;
static short narrow;

void barrier_on_a_static(void *pointer)
{
    shared = pointer;
}

void barrier_on_a_thread_local(void *pointer)
{
    static _Thread_local void *volatile own;
    own = pointer;
    (void)own;
}

void barrier_on_a_local_that_escapes(void *pointer)
{
    void *local = pointer;
    show(&local);
}

void barrier_on_an_argument_that_escapes(struct block block)
{
    show(&block);
}

void barrier_on_a_long_step(uintptr_t *disguised)
{
    *disguised -= 0x40000000;
}

void barrier_on_a_step_after_a_call(struct counted *counted)
{
    uintptr_t next = counted->count + 1;
    show(0);
    counted->count = next;
}

void barrier_on_a_step_of_a_pointer(struct counted *counted)
{
    counted->cursor++;
}

void barrier_on_an_atomic_step(char **cursor)
{
    __atomic_fetch_add(cursor, 16, __ATOMIC_RELAXED);
}

void barrier_on_a_distance_that_is_made_a_pointer(void **place, char *pointer, char *offset)
{
    *place = (void *)(pointer - offset);
}

void *barrier_on_a_copy_into_a_private_local(struct block *from, size_t index)
{
    struct block local = *from;
    show(0);
    return local.words[index];
}

void take(struct block block);
void barrier_on_an_argument_from_the_heap(struct block *from)
{
    take(*from);
}

void barrier_on_an_address_in_a_static_heap(void **place, size_t offset)
{
    static char heap[1024];
    *place = heap + offset;
}

void barrier_on_memory_behind_a_linker_symbol(size_t offset, void *pointer)
{
    extern char heap_start;
    *(void **)(&heap_start + offset) = pointer;
}

void *none_on_a_private_local(void *pointer, size_t one, size_t other)
{
    void *local[8] = {0};
    local[one] = pointer;
    return local[other];
}

void none_on_constants(struct pair *pair, struct block *block)
{
    static const struct block constant = {{&shared}};
    pair->first = 0;
    pair->second = &shared;
    *block = constant;
}

void none_on_steps_in_place(struct counted *counted)
{
    counted->count++;
    counted->cursor--;
}

void none_on_numbers(double *sum, uintptr_t *words, double term, unsigned char byte)
{
    *sum = term + 1;
    words[0] = byte;
    words[3] = term > 0;
}

short none_on_a_narrow_static(short value)
{
    const short old = narrow;
    narrow = value;
    return old;
}

LULL_NO_BARRIER static void none_in_an_exempt_function(void **place, void *pointer)
{
    *place = pointer;
}

void none_by_inlining_that(void **place, void *pointer)
{
    none_in_an_exempt_function(place, pointer);
}

static void barrier_in_what_an_exempt_function_calls(void **place, void *pointer)
{
    *place = pointer;
}

LULL_NO_BARRIER void none_in_start_up_code(struct block *to, struct block *from)
{
    *to = *from;
    barrier_in_what_an_exempt_function_calls(to->words, from);
}

void none_in_assembly(void **place, void *pointer, unsigned long flags)
{
    void *local;
    __asm__("/* %0 %1 */" : "=m"(*place) : "r"(pointer));                    /* warns */
    __asm__ volatile("/* %0 %1 */" : : "r"(place), "r"(pointer) : "memory"); /* warns */
    __asm__ volatile("/* mask */" : : : "memory");
    __asm__ volatile("/* unmask %0 */" : : "r"(flags) : "memory");
    __asm__ volatile("" : : "r"(place) : "memory");
    __asm__ volatile("/* %0 */" : "=m"(local));
    __asm__ volatile("/* %0 */" : : "m"(*place));
}

LULL_NO_BARRIER void none_and_no_warning(void **place)
{
    __asm__("/* %0 */" : "=m"(*place));
}
