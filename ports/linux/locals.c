/* Each heap thread's thread-local data, and the values of its keys.
 *
 * glibc keeps a descriptor for each thread, which pthread_self gives. Beside it lies the static
 * thread-local data, with room to spare for late libraries that need a fixed offset. Other late
 * libraries get a block from malloc, listed in the thread's *vector*. Keys come in blocks too, of
 * which only the first lies in the descriptor. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "process.h"
#include <limits.h>
#include <lull/port.h>
#include <lull/roots.h>
#include <pthread.h>
#include <unistd.h>
#ifdef LULL_SMP
#include <lull/smp.h>
#endif

#ifdef LULL_HOST_FINDS_ROOTS

/* Sizes; and a field's bits, its count and its offset. */
extern const uint32_t _thread_db_sizeof_pthread;
extern const uint32_t _thread_db_sizeof_pthread_key_data;
extern const uint32_t _thread_db_sizeof_pthread_key_data_level2;
extern const uint32_t _thread_db_pthread_specific[3];
extern const uint32_t _thread_db_pthread_dtvp[3];
void _dl_get_tls_static_info(size_t *size, size_t *alignment);

/* The vector's length is in entry -1, and module 1 is the first that came with the program. */
struct vector_entry {
    uintptr_t block;
    uintptr_t from_malloc;
};

#define NO_BLOCK UINTPTR_MAX

#ifdef LULL_SMP
enum {
    MOST_HEAP_THREADS = LULL_MAX_CPUS,
    MOST_VECTOR_TURNS = 100000
};
#define own_place() lull_port_cpu()
#else
enum {
    MOST_HEAP_THREADS = 1
};
#define own_place() 0U
#endif

/* Fixed by lull_port_start. */
static struct {
    uintptr_t static_from; /* both relative to a descriptor */
    uintptr_t static_to;
    size_t key_blocks;
    uintptr_t rooted; /* the descriptor of a thread whose static data is an ordinary root */
} locals;

/* The heap threads' descriptors, or 0. One stays readable until lull_system_roots_withdrawn. */
static uintptr_t descriptors[MOST_HEAP_THREADS];

static uintptr_t load_word(uintptr_t address)
{
    return __atomic_load_n((const uintptr_t *)address, __ATOMIC_ACQUIRE);
}

static uintptr_t key_block(uintptr_t descriptor, size_t number)
{
    return load_word(descriptor + _thread_db_pthread_specific[2] + number * sizeof(uintptr_t));
}

static bool has_outlying_keys(uintptr_t descriptor)
{
    for (size_t number = 1; number < locals.key_blocks; number++) {
        if (key_block(descriptor, number))
            return true;
    }
    return false;
}

static uintptr_t vector_of(uintptr_t descriptor)
{
    return load_word(descriptor + _thread_db_pthread_dtvp[2]);
}

/* On x86 the data lies below the descriptor, which the size includes. */
static void find_static_data(uintptr_t descriptor)
{
    size_t size;
    size_t alignment;
    _dl_get_tls_static_info(&size, &alignment);
#if defined(__x86_64__) || defined(__i386__)
    (void)descriptor;
    locals.static_from = _thread_db_sizeof_pthread - size;
    locals.static_to = 0;
#else
    locals.static_from = (uintptr_t)__builtin_thread_pointer() - descriptor;
    locals.static_to = locals.static_from + size;
#endif
}

static bool is_static_data(uintptr_t descriptor, uintptr_t address)
{
    return address - (descriptor + locals.static_from) < locals.static_to - locals.static_from;
}

static bool is_sound_first_entry(uintptr_t descriptor, const struct vector_entry *entry)
{
    return entry->block == NO_BLOCK || is_static_data(descriptor, entry->block);
}

static bool is_first_thread(void)
{
    return gettid() == getpid();
}

static void list_caller(uintptr_t descriptor)
{
    __atomic_store_n(&descriptors[own_place()], descriptor, __ATOMIC_SEQ_CST);
}

/* No barrier sees a key being set, so strict mode needs the keys in the thread's context. Only the
 * process's first thread has them outside its stack. */
void lull_host_describe_keys(void)
{
    if (!is_first_thread())
        return;
    struct lull_thread *self = lull_host_self();
    self->registers = (const void *)key_block((uintptr_t)pthread_self(), 0);
    self->registers_size = _thread_db_sizeof_pthread_key_data_level2;
}

lull_status lull_host_add_first_locals(void)
{
    uintptr_t descriptor = (uintptr_t)pthread_self();
    find_static_data(descriptor);
    locals.key_blocks = PTHREAD_KEYS_MAX / (_thread_db_sizeof_pthread_key_data_level2 /
                                            _thread_db_sizeof_pthread_key_data);
    if (key_block(descriptor, 0) - descriptor >= _thread_db_sizeof_pthread ||
        !is_sound_first_entry(descriptor, (const struct vector_entry *)vector_of(descriptor) + 1))
        lull_port_panic("this glibc's thread descriptor is not as lull_port_start knows it");

    for (size_t i = 0; i < MOST_HEAP_THREADS; i++)
        descriptors[i] = 0;
    list_caller(descriptor);
    locals.rooted = is_first_thread() ? descriptor : 0; /* no other's outlasts it */
    if (!locals.rooted)
        return LULL_OK;
    return lull_add_root_range((const void *)(descriptor + locals.static_from),
                               locals.static_to - locals.static_from);
}

#ifdef LULL_SMP
static bool has_late_block(uintptr_t descriptor)
{
    const struct vector_entry *vector = (const void *)vector_of(descriptor);
    for (size_t module = 1; module <= vector[-1].block; module++) {
        if (vector[module].from_malloc)
            return true;
    }
    return false;
}

/* Attaching shows only the context to a cycle under way, which in strict mode may be past these. */
void lull_host_add_locals(void)
{
    uintptr_t descriptor = (uintptr_t)pthread_self();
    if (!locals.key_blocks)
        return;
    list_caller(descriptor);
    if (has_late_block(descriptor) || has_outlying_keys(descriptor) ||
        (descriptor != locals.rooted && is_first_thread()))
        lull_system_roots_added();
}

void lull_host_remove_locals(void)
{
    unsigned place = own_place();
    if (place < MOST_HEAP_THREADS &&
        load_word((uintptr_t)&descriptors[place]) == (uintptr_t)pthread_self()) {
        list_caller(0);
        lull_system_roots_withdrawn();
    }
}
#endif

/* Moves on to a heap thread, and gives its descriptor; or 0. */
static uintptr_t find_thread(struct lull_host_locals *pass)
{
    for (; pass->thread < MOST_HEAP_THREADS; pass->thread++, pass->part = 0) {
        uintptr_t descriptor = load_word((uintptr_t)&descriptors[pass->thread]);
        if (descriptor)
            return descriptor;
    }
    return 0;
}

/* A later thread has both in its stack, but that is not scanned while it is stackless. */
bool lull_host_next_local(struct lull_host_locals *pass, bool only_keys,
                          struct lull_system_range *range)
{
    for (uintptr_t descriptor; (descriptor = find_thread(pass)); pass->thread++, pass->part = 0) {
        while (pass->part < locals.key_blocks) {
            range->start = key_block(descriptor, pass->part++);
            range->end = range->start + _thread_db_sizeof_pthread_key_data_level2;
            if (range->start)
                return true;
        }
        if (pass->part++ == locals.key_blocks && !only_keys && descriptor != locals.rooted) {
            range->start = descriptor + locals.static_from;
            range->end = descriptor + locals.static_to;
            return true;
        }
    }
    return false;
}

bool lull_host_has_outlying_keys(void)
{
    struct lull_host_locals pass = {0};
    for (uintptr_t descriptor; (descriptor = find_thread(&pass)); pass.thread++) {
        if (has_outlying_keys(descriptor))
            return true;
    }
    return false;
}

/* False if the vector has been replaced, or freed and used for something else. A thread frees it
 * before it stores the longer one, and that alone spoils only the entries before module 1's. */
static bool peek_block(uintptr_t descriptor, size_t module, uintptr_t *block)
{
    uintptr_t vector = vector_of(descriptor);
    struct vector_entry first[3];
    if (!lull_host_peek(block, vector + module * sizeof *first, sizeof *block))
        *block = NO_BLOCK;
    if (!lull_host_peek(first, vector - sizeof *first, sizeof first))
        return false;
    if (module > first[0].block && first[0].block)
        *block = NO_BLOCK;
    return is_sound_first_entry(descriptor, &first[2]) && vector == vector_of(descriptor);
}

/* The entry may still be that of a library which had the number before, and is then garbage. */
bool lull_host_next_block(struct lull_host_locals *pass, size_t module, size_t bytes,
                          struct lull_system_range *range)
{
    uintptr_t descriptor = find_thread(pass);
    if (!descriptor)
        return false;
    pass->thread++;
    uintptr_t block;
    for (unsigned turns = 0; !peek_block(descriptor, module, &block); turns++) {
#ifdef LULL_SMP
        lull_port_relax(turns);
        if (turns < MOST_VECTOR_TURNS)
            continue;
#endif
        (void)turns;
        lull_port_panic("a thread stands still while glibc moves its list of thread-local blocks");
    }
    if (block && block != NO_BLOCK && !is_static_data(descriptor, block)) {
        range->start = block;
        range->end = block + bytes;
    }
    return true;
}

#endif
