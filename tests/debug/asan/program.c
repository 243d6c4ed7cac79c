/* A program under AddressSanitizer that makes the mistake that it is given, if any. */
#include <lull.h>
#include <stdio.h>
#include <string.h>

static _Alignas(16) char pool[1 << 20];

struct pair {
    struct pair *next;
    long value;
};
static const struct lull_field pair_fields[] = {LULL_REF(struct pair, next)};
static const struct lull_type pair_type = {LULL_LAYOUT(struct pair, pair_fields)};

__attribute__((noinline)) static uintptr_t make_garbage(void)
{
    lull_alloc(16);
    uintptr_t hidden = ~(uintptr_t)lull_alloc(16);
    for (int i = 0; i < 100; i++)
        lull_alloc(16);
    return hidden;
}

__attribute__((noinline)) static void fill(char **slot)
{
    *slot = strcpy(lull_alloc_data(6), "alive");
}

/* The sanitizer would like to keep `only` off the stack. */
__attribute__((noinline)) static bool churn(void)
{
    char *only[1];
    fill(only);
    for (size_t size = 0; size < 3000; size++) {
        char *text = memset(lull_alloc(size), 1, size);
        memset(lull_realloc(text, size / 2), 2, size / 2);
    }
    lull_collect();
    return !strcmp(only[0], "alive");
}

int main(int argc, char **argv)
{
    const char *mistake = argc > 1 ? argv[1] : "";
    if (lull_init(pool, sizeof pool, NULL) != LULL_OK || !churn())
        return 1;
    volatile char *bytes = lull_alloc(21);
    volatile struct pair *pair = lull_new(&pair_type);

    if (!strcmp(mistake, "overrun"))
        return bytes[21];
    if (!strcmp(mistake, "typed-overrun"))
        return (int)pair[1].value;
    if (!strcmp(mistake, "freed")) {
        lull_free((void *)bytes);
        return bytes[0];
    }
    if (!strcmp(mistake, "collected")) {
        volatile uintptr_t hidden = make_garbage();
        lull_collect();
        return *(volatile char *)~hidden;
    }
    lull_shutdown();
    memset(pool, 0, sizeof pool);
    puts("no mistake");
    return 0;
}
