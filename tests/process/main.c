#define _GNU_SOURCE
#include "rig.h"
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum {
    SECONDS_FOR_A_HANG = 60,
    PRIZE_BYTES = 100,
    PRIZE_FILLING = 0x5a
};

const char *const models[] = {"global-dynamic", "local-dynamic", "initial-exec", "descriptors"};
static const char *folder;

void start(struct lull_config config)
{
    void *pool = mmap(NULL, POOL_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pool != MAP_FAILED);
    CHECK_OK(lull_init(pool, POOL_BYTES, &config));
}

const char *path_of(const char *name)
{
    static _Thread_local char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/process-%s.so", folder, name);
    return path;
}

static void *load_path(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        FAIL("%s", dlerror());
    return library;
}

void *load(const char *name)
{
    return load_path(path_of(name));
}

const struct plugin *plugin_in(void *library)
{
    const struct plugin *plugin = dlsym(library, "plugin");
    CHECK(plugin);
    return plugin;
}

const struct plugin *load_copy(const char *name)
{
    char path[32];
    int original = open(path_of(name), O_RDONLY);
    int copy = memfd_create(name, 0);
    CHECK(sendfile(copy, original, NULL, INT_MAX) > 0 && !close(original));
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    return plugin_in(load_path(path));
}

NOINLINE hidden make_prize(void)
{
    void *prize = lull_alloc_data(PRIZE_BYTES);
    CHECK(prize);
    return ~(hidden)memset(prize, PRIZE_FILLING, PRIZE_BYTES);
}

NOINLINE void put(void **slot, hidden prize)
{
    *(void *volatile *)slot = (void *)~prize;
}

hidden put_prize(void **slot)
{
    hidden prize = make_prize();
    put(slot, prize);
    return prize;
}

NOINLINE void put_in_key(pthread_key_t key, hidden prize)
{
    CHECK(!pthread_setspecific(key, (void *)~prize));
}

NOINLINE bool is_alive(hidden prize)
{
    const unsigned char *bytes = (void *)~prize;
    return lull_base(bytes) == bytes && bytes[PRIZE_BYTES - 1] == PRIZE_FILLING;
}

NOINLINE void scrub(void)
{
    char dead[16 << 10];
    explicit_bzero(dead, sizeof dead);
}

void collect(void)
{
    scrub();
    lull_collect();
    CHECK_ERROR(LULL_OK);
}

void check_is_root(void **slot)
{
    hidden prize = put_prize(slot);
    collect();
    CHECK(is_alive(prize));
    *slot = NULL;
    collect();
    CHECK(!is_alive(prize));
}

void make_keys(pthread_key_t keys[KEYS])
{
    for (size_t i = 0; i < KEYS; i++)
        CHECK(!pthread_key_create(&keys[i], NULL));
}

void refuse_system_call(unsigned number)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
    CHECK(!prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter));
}

static void run_with_alarm(void (*test)(void))
{
    alarm(SECONDS_FOR_A_HANG);
    test();
}

int main(int argc, char **argv)
{
    folder = dirname(argv[0]);
    return run_tests(argc > 1 ? argv[1] : NULL, &(struct setting){"", run_with_alarm}, 1);
}
