/* Objects that die on cue. */
#include "../command.h"
#include "../console.h"
#include "../disk/disk.h"
#include "../memory.h"
#include "../report.h"

#include <lull/finalize.h>
#include <lull/keep.h>

#define READERS 5
#define BLOCKS_EACH 3

struct link {
    struct link *next;
    char name;
};

static void announce(void *object)
{
    print("finalized %c\n", ((const struct link *)object)->name);
}

static const struct lull_field link_fields[] = {LULL_REF(struct link, next)};
static const struct lull_type link_type = {LULL_LAYOUT(struct link, link_fields),
                                           LULL_FINALIZER(announce)};

static void demo_chain(struct text arguments)
{
    if (!no_arguments(arguments))
        return;
    struct link *first = NULL;
    struct link **end = &first;
    for (char name = 'A'; name <= 'E'; name++, end = &(*end)->next) {
        LULL_STORE(*end, must_exist(lull_new(&link_type), "a link"));
        (*end)->name = name;
    }
    must_succeed(lull_root(first), "rooting the chain");
    console_indent(-2); /* whole lines, for a script to match */
    print("built A -> B -> C -> D -> E, and cut the link out of C\n");
    LULL_STORE(first->next->next->next, NULL);

    memory_collect_exactly();
    lull_run_finalizers(NULL, SIZE_MAX);

    for (struct link *link = first; link; link = link->next) {
        print("%c lives\n", link->name);
        must_succeed(lull_set_finalizer(link, NULL), "withdrawing a finalizer");
    }
    console_indent(2);
    must_succeed(lull_unroot(first), "unrooting the chain");
}
COMMAND("demo chain", "cut a chain of five objects, and see which are finalized", demo_chain);

/* Walks away from the disk, with the read ahead still under way. */
static void read_and_forget(void)
{
    struct disk *disk = disk_open();
    for (uint32_t number = 0; CHECK(disk) && number < BLOCKS_EACH; number++) {
        const struct block *block = must_exist((void *)disk_read(disk, number), "a block");
        CHECK(disk_read(disk, number) == block);
        for (size_t i = 0; i < DISK_BLOCK_SIZE; i++)
            CHECK(block->bytes[i] == disk_byte(number, i));
    }
}

static void demo_disk(struct text arguments)
{
    if (!no_arguments(arguments))
        return;
    for (unsigned reader = 1; reader <= READERS; reader++) {
        const uint32_t before = controller_reads();
        read_and_forget();
        memory_collect_exactly();
        print("reader %u asked for %u blocks, and the disk read %u; ", reader, 2 * BLOCKS_EACH,
              (unsigned)(controller_reads() - before));
        print("%zu finalized\n", lull_run_finalizers(NULL, SIZE_MAX));
    }
}
COMMAND("demo disk", "open more disks than there are channels, and close none", demo_disk);
