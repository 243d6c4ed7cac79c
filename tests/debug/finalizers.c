#define _GNU_SOURCE
#include "mistakes.h"
#include <lull/finalize.h>
#include <lull/keep.h>
#include <signal.h>

static uintptr_t seen;

static void read_neighbour(void *object)
{
    seen = ((struct node *)object)->next->value;
}

static void finalize_holder_of(struct node *neighbour)
{
    struct node *holder = keep(lull_new(&node_type));
    neighbour->value = 7;
    LULL_STORE(holder->next, neighbour);
    CHECK_OK(lull_set_finalizer(holder, read_neighbour));
    drop(holder);
    lull_collect();
    CHECK_EQ(lull_run_finalizers(NULL, 1), 1);
}

static void panic_at_fault(int signal)
{
    (void)signal;
    lull_port_panic("a fault");
}

TEST(a_finalizer_that_reads_another_object_faults_even_if_that_is_alive)
{
    CHECK(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = panic_at_fault}, NULL) == 0);
    CHECK_PANICS(finalize_holder_of(keep(lull_new(&node_type))), "a fault");
}

TEST(a_finalizer_may_read_a_rooted_object)
{
    struct node *neighbour = keep(lull_new(&node_type));
    CHECK_OK(lull_root(neighbour));
    finalize_holder_of(neighbour);
    CHECK_EQ(seen, 7);
}
