/* A list of a million nodes, collected on a real stack of 2 KiB with a guard page below it. */
#define _GNU_SOURCE
#include <lull/thread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    NODES = 1000000,
    STACK_BYTES = 2048,
    PAGE = 4096
};

struct node {
    struct node *next;
    size_t value;
};

static const struct lull_field node_fields[] = {LULL_REF(struct node, next)};
static const struct lull_type node_type = {LULL_LAYOUT(struct node, node_fields)};

static _Alignas(16) char ram[48 << 20];
static struct node *list;
static struct lull_thread small;

/* Plain and typed nodes in turn. */
static bool make_list(void)
{
    for (size_t value = NODES; value--;) {
        struct node *node = value % 2 ? lull_new(&node_type) : lull_alloc(sizeof *node);
        if (!node)
            return false;
        node->value = value;
        LULL_STORE(node->next, list);
        list = node;
    }
    return true;
}

static size_t count_survivors(void)
{
    size_t count = 0;
    for (const struct node *node = list; node && lull_base(node) && node->value == count;
         node = node->next)
        count++;
    return count;
}

static bool collect_on_a_small_stack(void)
{
    static ucontext_t caller, collector;
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, PAGE, PROT_NONE) || getcontext(&collector))
        return false;
    collector.uc_stack = (stack_t){.ss_sp = pages + PAGE, .ss_size = STACK_BYTES};
    collector.uc_link = &caller;
    makecontext(&collector, lull_collect, 0);

    small.stack_low = pages + PAGE;
    small.stack_high = pages + PAGE + STACK_BYTES;
    if (lull_thread_detach(lull_thread_current()) || lull_thread_attach(&small))
        return false;
    lull_thread_switch(&small);
    return !swapcontext(&caller, &collector) && lull_take_error() == LULL_OK;
}

int main(void)
{
    bool ok = lull_init(ram, sizeof ram, NULL) == LULL_OK && make_list();
    void *garbage = lull_alloc(1);
    ok = ok && collect_on_a_small_stack() && !lull_base(garbage) && count_survivors() == NODES;
    printf("1..1\n%sok 1 a million nodes survive a collection on a 2 KiB stack\n",
           ok ? "" : "not ");
    return !ok;
}
