/* The data of libraries that come and go. */
#define _GNU_SOURCE
#include "rig.h"
#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>

enum {
    SPACE_WORDS = PLUGIN_SPACE / sizeof(void *),
    PAGE_WORDS = 4096 / sizeof(void *)
};

static void check_statics(const struct plugin *plugin)
{
    check_is_root(plugin->in_data);
    check_is_root(plugin->in_bss);
    check_is_root(&plugin->space[SPACE_WORDS - 1]);
}

TEST(the_statics_of_late_libraries_are_roots)
{
    const struct plugin *early = plugin_in(load(models[0]));
    start((struct lull_config){0});
    const struct plugin *middle = plugin_in(load(models[1]));
    const struct plugin *last = plugin_in(load(models[2]));
    check_statics(early);
    check_statics(middle);
    check_statics(last);
}

/* More than the mark stack has room for. */
TEST(so_is_each_word_of_an_array_there)
{
    hidden prizes[PAGE_WORDS];
    start((struct lull_config){0});
    void **space = plugin_in(load(models[0]))->space;
    for (size_t i = 0; i < PAGE_WORDS; i++)
        prizes[i] = put_prize(&space[i]);
    collect();
    for (size_t i = 0; i < PAGE_WORDS; i++)
        CHECK(is_alive(prizes[i]));
}

TEST(so_are_statics_in_another_name_space)
{
    start((struct lull_config){0});
    void *library = dlmopen(LM_ID_NEWLM, path_of(models[0]), RTLD_NOW);
    CHECK(library);
    check_statics(plugin_in(library));
    check_is_root(plugin_in(library)->local());
    CHECK(!dlclose(library));
    collect();
}

static void check_unloading(void *library)
{
    hidden prize = put_prize(plugin_in(library)->in_bss);
    hidden local = put_prize(plugin_in(library)->local());
    collect();
    CHECK(is_alive(prize) && is_alive(local));
    CHECK(!dlclose(library));
    collect();
    CHECK(!is_alive(prize) && !is_alive(local));
}

TEST(a_library_may_be_unloaded_whenever_it_was_loaded)
{
    void *early = load(models[0]);
    start((struct lull_config){0});
    check_unloading(early);
    check_unloading(load(models[1]));
}

TEST(thread_local_data_is_a_root_in_every_model)
{
    start((struct lull_config){0});
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        check_is_root(plugin_in(load(models[i]))->local());
}

/* More than the thread's list of them has room for at first. */
TEST(so_is_that_of_many_libraries)
{
    hidden prizes[40];
    start((struct lull_config){0});
    for (size_t i = 0; i < 40; i++)
        prizes[i] = put_prize(load_copy(models[1])->local());
    collect();
    for (size_t i = 0; i < 40; i++)
        CHECK(is_alive(prizes[i]));
}

TEST(the_values_of_keys_are_roots)
{
    pthread_key_t keys[KEYS];
    hidden prizes[KEYS];
    start((struct lull_config){0});
    make_keys(keys);
    for (size_t i = 0; i < KEYS; i++)
        put_in_key(keys[i], prizes[i] = make_prize());
    collect();
    for (size_t i = 0; i < KEYS; i++)
        CHECK(is_alive(prizes[i]) && !pthread_setspecific(keys[i], NULL));
    collect();
    CHECK(!is_alive(prizes[0]) && !is_alive(prizes[KEYS / 2]));
}

NOINLINE static void put_in_tss(tss_t key, hidden prize)
{
    CHECK(tss_set(key, (void *)~prize) == thrd_success);
}

TEST(so_are_those_of_tss_set)
{
    tss_t key;
    start((struct lull_config){0});
    CHECK(tss_create(&key, NULL) == thrd_success);
    hidden prize = make_prize();
    put_in_tss(key, prize);
    collect();
    CHECK(is_alive(prize));
}

NOINLINE static hidden make_ring(void)
{
    void **ring = lull_alloc(sizeof *ring);
    CHECK(ring);
    *ring = ring;
    return ~(hidden)ring;
}

TEST(a_bank_in_a_library_is_no_root_but_its_neighbours_are)
{
    start((struct lull_config){0});
    lull_shutdown(); /* a second start must find them too */
    void **space = plugin_in(load(models[0]))->space;
    CHECK_OK(lull_init(space + 2, PLUGIN_SPACE - 4 * sizeof *space, NULL));
    check_is_root(&space[1]);
    check_is_root(&space[SPACE_WORDS - 2]);
    hidden ring = make_ring();
    collect();
    CHECK(!lull_base((void *)~ring));
}

TEST(a_guard_page_in_a_library_hides_nothing_behind_it)
{
    start((struct lull_config){0});
    void **space = plugin_in(load(models[0]))->space;
    CHECK(!mprotect(space + PAGE_WORDS, 4096, PROT_NONE));
    check_is_root(&space[PAGE_WORDS - 1]);
    check_is_root(&space[2 * PAGE_WORDS]);
}

NOINLINE static size_t fill_heap(void **root)
{
    size_t count = 0;
    for (void **node; count < POOL_BYTES && (node = lull_alloc(sizeof *node)); count++) {
        *node = *root;
        *root = node;
    }
    lull_take_error();
    return count;
}

TEST(a_full_heap_still_finds_a_new_library)
{
    static void *list;
    start((struct lull_config){0});
    hidden prize = put_prize(&list);
    fill_heap(&list);
    void **slot = plugin_in(load(models[0]))->local();
    *slot = list;
    list = NULL;
    collect();
    CHECK(is_alive(prize));
}

static atomic_bool stop;
static atomic_uint reloads;

static void *reload(void *unused)
{
    for (; !stop; reloads++) {
        void *first = load(models[0]);
        void *second = load(models[2]);
        *plugin_in(first)->local() = NULL;
        CHECK(!dlclose(first) && !dlclose(second));
    }
    return unused;
}

TEST(another_thread_may_load_and_unload_during_a_scan)
{
    pthread_t thread;
    start((struct lull_config){0});
    CHECK(!pthread_create(&thread, NULL, reload, NULL));
    const struct plugin *plugin = plugin_in(load(models[1]));
    hidden prize = put_prize(plugin->in_bss);
    for (size_t i = 0; i < 50 || reloads < 200; i++) {
        collect();
        CHECK(is_alive(prize));
    }
    stop = true;
    CHECK(!pthread_join(thread, NULL));
}

TEST(a_sandbox_may_refuse_process_vm_readv)
{
    start((struct lull_config){0});
    const struct plugin *plugin = plugin_in(load(models[0]));
    CHECK(!mprotect(plugin->space, 4096, PROT_NONE));
    refuse_system_call(SYS_process_vm_readv);
    errno = EDOM;
    check_statics(plugin);
    CHECK_EQ(errno, EDOM);
}

/* The program needs a library that needs this one, which thus comes after the loader. */
TEST(what_came_with_the_program_costs_no_system_call)
{
    const struct plugin *plugin = plugin_in(dlopen("process-indirect.so", RTLD_NOW | RTLD_NOLOAD));
    refuse_system_call(SYS_process_vm_readv);
    refuse_system_call(SYS_pipe2);
    start((struct lull_config){0});
    check_statics(plugin);
    check_is_root(plugin->local());
}
