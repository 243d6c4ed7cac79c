/* The ways to a block and back that take no lock, or let it go half way: the caches, resizing in
 * place, uncollectable objects, the calls that never wait, and banks that change. */
#include "cast.h"
#include "machine.h"
#include "peek.h"

#include <lull/bank.h>
#include <lull/nowait.h>

#define OPEN (IN(RESTING) | IN(UNSWEPT) | IN(HALF_SWEPT)) /* the caches are */
#define STRICT_ROUND WHEN(STRICT, IN(SECOND_ROUND))
#define BYTES(cells) ((cells) * sizeof(struct cell))

enum {
    MISSING_CELLS = 28,            /* more than a buffer or the stock holds */
    GIVEN_TOKEN = FIRST_TOKEN + 2, /* a data object, which is white until late in a round */
    PIECE_BYTES = 8 * ROW_SIZE
};

enum holder {
    VICTIM,
    RIVAL,
    HOLDERS
};

static struct {
    uintptr_t *pages[HOLDERS]; /* each has its holder's stamp at both ends */
    struct cell *uncollectable;
    const struct cell *token;
    char *ram;
} props;

static uintptr_t *last_word_of(uintptr_t *page)
{
    return page + lull_page_size() / sizeof *page - 1;
}

static void keep_page(enum holder holder, uintptr_t *page)
{
    if ((props.pages[holder] = page))
        page[0] = page[1] = *last_word_of(page) = holder + 1U;
}

static uintptr_t *give_up_page(enum holder holder)
{
    uintptr_t *page = props.pages[holder];
    expect(!page ||
               (page[0] == holder + 1U && page[1] == page[0] && *last_word_of(page) == page[0]),
           "a page was overwritten");
    props.pages[holder] = NULL;
    return page;
}

static void check_pages(void)
{
    for (enum holder holder = 0; holder < HOLDERS; holder++) {
        if (props.pages[holder])
            succeeds(lull_free_pages(give_up_page(holder), 1));
    }
}

/* The adversaries. */

static void keep_newcomer(enum style style, void *object)
{
    struct cell *newcomer =
        object ? adopt(FIRST_NEWCOMER + (int)style, object, style, LONG_CELLS) : NULL;
    store(&scene.guarded.newcomer[style], newcomer);
    if (newcomer && style == AS_PLAIN) {
        store(&newcomer->slot[0], *home_of(FIRST_TOKEN));
        store(home_of(FIRST_TOKEN), NULL);
    }
}

static struct cell *take_spare(void)
{
    struct cell *spare = scene.guarded.holder;
    store(&scene.guarded.holder, NULL);
    abandon(SPARE);
    return spare;
}

static void handler_takes(void)
{
    keep_newcomer(AS_PLAIN, lull_alloc_nowait(BYTES(LONG_CELLS)));
    keep_newcomer(AS_DATA, lull_alloc_data_nowait(BYTES(MISSING_CELLS)));
    scene.handler_allocated |= scene.guarded.newcomer[AS_PLAIN] != NULL;
    if (!props.pages[RIVAL])
        keep_page(RIVAL, lull_alloc_page_nowait());
    lull_take_error();
}

static void handler_gives(void)
{
    lull_take_error(); /* of an earlier scene's handler */
    lull_free_nowait(take_spare());
    struct cell *token = *home_of(GIVEN_TOKEN);
    store(home_of(GIVEN_TOKEN), NULL);
    abandon(GIVEN_TOKEN);
    lull_free_nowait(token);
    if (props.pages[RIVAL])
        lull_free_pages_nowait(give_up_page(RIVAL), 1);
    succeeds(lull_take_error());
}

static void handler_gives_and_takes(void)
{
    handler_gives();
    handler_takes();
}

static void thread_gives_and_takes(void)
{
    lull_thread_switch(&scene.rival);
    keep_newcomer(AS_PLAIN, allocate(AS_PLAIN, LONG_CELLS));
    lull_free(take_spare());
    uintptr_t *page = give_up_page(RIVAL);
    keep_page(RIVAL, lull_alloc_pages(1, 0, NULL));
    if (page)
        succeeds(lull_free_pages(page, 1));
    keep_newcomer(AS_DATA, allocate(AS_DATA, LONG_CELLS));
    succeeds(lull_take_error());
}

static void idle_marks(void)
{
    lull_thread_switch(NULL);
    mark_until_last_root();
}

static void idle_collects_and_thread_takes(void)
{
    lull_thread_switch(NULL);
    lull_collect();
    thread_gives_and_takes();
}

static const struct adversary traders[] = {
    {"a handler takes without waiting", handler_takes, true},
    {"a handler gives back and takes without waiting", handler_gives_and_takes, true},
    {"a thread takes and gives back", thread_gives_and_takes, false},
    {"idle marks almost everything", idle_marks, false},
    {"idle collects, and a thread takes and gives back", idle_collects_and_thread_takes, false},
    {0},
};

static const struct adversary trading_handler[] = {
    {"a handler gives back and takes without waiting", handler_gives_and_takes, true},
    {0},
};

/* The scenes. */

static void furnish_trade(void)
{
    props.pages[VICTIM] = props.pages[RIVAL] = NULL;
    props.token = *home_of(GIVEN_TOKEN);
    succeeds(lull_stock(BYTES(LONG_CELLS), 0));
    store(&scene.guarded.holder, make(SPARE, AS_PLAIN, LONG_CELLS));
}

static void furnish_subject(void)
{
    furnish_trade();
    make_plain_subject();
}

static void furnish_pages(void)
{
    furnish_trade();
    keep_page(VICTIM, lull_alloc_pages(1, 0, NULL));
}

/* The first free opens the cache. */
static void fill_cache(void)
{
    void *first = allocate(AS_PLAIN, LONG_CELLS);
    void *second = allocate(AS_PLAIN, LONG_CELLS);
    lull_free_nowait(first);
    lull_free_nowait(second);
    expect(cache_holds_blocks(), "the scene is harmless: the cache is empty");
}

static void open_cache(void)
{
    lull_free_nowait(allocate(AS_DATA, 1));
}

static void free_and_forget(void)
{
    lull_free(take_subject());
    abandon(SUBJECT);
}

static void alloc_cached(void)
{
    publish_result(allocate(AS_PLAIN, LONG_CELLS), AS_PLAIN, LONG_CELLS);
}

static void give_and_take_page(void)
{
    succeeds(lull_free_pages(give_up_page(VICTIM), 1));
    keep_page(VICTIM, lull_alloc_pages(1, 0, NULL));
}

static void give_and_take_page_nowait(void)
{
    lull_free_pages_nowait(give_up_page(VICTIM), 1);
    keep_page(VICTIM, lull_alloc_page_nowait());
}

static void alloc_nowait(void)
{
    publish_result(lull_alloc_nowait(BYTES(MISSING_CELLS)), AS_PLAIN, MISSING_CELLS);
}

static void free_nowait(void)
{
    lull_free_nowait(take_subject());
    abandon(SUBJECT);
}

static void alloc_with_the_lock(void)
{
    publish_result(allocate(AS_PLAIN, MISSING_CELLS), AS_PLAIN, MISSING_CELLS);
}

static void defer_subject(void)
{
    act_as_handler(free_nowait);
}

static void leave_a_free(void)
{
    with_the_lock(defer_subject);
    expect(frees_are_waiting(), "the scene is harmless: no free waits");
}

/* Only idle time or the next cycle carries out a free that comes late in this one. */
static void collect_beside_frees(void)
{
    lull_collect();
    expect(!frees_are_waiting() || lull_base(props.token),
           "an object was swept while its free waited");
}

static void furnish_resizing(enum style style)
{
    furnish_trade();
    struct cell *subject = adopt(SUBJECT, allocate(style, 2 * (size_t)LONG_CELLS), style, 1);
    store(&subject->slot[0], *home_of(GIFT));
    *home_of(GIFT) = subject;
}

static void furnish_plain_resizing(void)
{
    furnish_resizing(AS_PLAIN);
}

static void furnish_typed_resizing(void)
{
    furnish_resizing(AS_TYPED);
}

static void leave_room_to_grow(void)
{
    succeeds(lull_resize(*home_of(GIFT), BYTES(1)));
}

/* An adversary may have taken the room. If not, the gift moves into it. */
static void grow_in_place(void)
{
    struct cell *subject = take_gift();
    if (lull_resize(subject, BYTES(2 * (size_t)LONG_CELLS)) == LULL_OK) {
        struct cell *last = &subject[2 * LONG_CELLS - 1];
        expect(!subject[1].stamp && !last->slot[2], "what an object grew by is not zeroed");
        store(&last->slot[2], subject->slot[0]);
        store(&subject->slot[0], NULL);
    }
    store(&scene.guarded.result, subject);
}

static void shrink_in_place(void)
{
    struct cell *subject = take_gift();
    succeeds(lull_resize(subject, BYTES(1)));
    store(&scene.guarded.result, subject);
}

static void furnish_uncollectable(void)
{
    furnish_trade();
    props.uncollectable = adopt(SUBJECT, lull_alloc_uncollectable(BYTES(1)), AS_PLAIN, 1);
}

/* Nothing points to it afterwards. */
static void alloc_uncollectable(void)
{
    struct cell *result = adopt(RESULT, lull_alloc_uncollectable(BYTES(1)), AS_PLAIN, 1);
    if (result)
        assign(&result->slot[0], take_gift());
}

static void replace_uncollectable(void)
{
    disown(SUBJECT);
    lull_free(props.uncollectable);
    adopt(RESULT, lull_alloc_uncollectable(BYTES(LONG_CELLS)), AS_PLAIN, LONG_CELLS);
}

/* Banks. */

static void add_bank_of(size_t size)
{
    props.ram = machine_spare_ram();
    for (size_t i = 0; i < PIECE_BYTES / sizeof(uintptr_t); i++) /* where its tables will be */
        ((volatile uintptr_t *)props.ram)[i] = UINTPTR_MAX / 3;
    succeeds(lull_add_memory(props.ram + ROW_SIZE, size));
}

static void furnish_vast_bank(void)
{
    furnish_trade();
    add_bank_of(SPARE_RAM_BYTES - ROW_SIZE);
}

static void use_up_touched_rows(void)
{
    succeeds(lull_set_bank_use(scene.guarded.holder, LULL_BANK_SPILL));
    const char *end = props.ram;
    while (end && !is_untouched_at(end + BYTES(BIG_CELLS))) {
        char *object = allocate(AS_DATA, BIG_CELLS);
        end = object ? object + BYTES(BIG_CELLS) : NULL;
    }
    expect(end, "the scene is harmless: no row is untouched");
}

static void alloc_in_new_rows(void)
{
    publish_result(allocate(AS_DATA, BIG_CELLS), AS_DATA, BIG_CELLS);
}

static void handler_searches(void)
{
    for (size_t row = 40; row < 72; row++)
        expect(!lull_base(props.ram + row * ROW_SIZE), "an object was found in the wilderness");
    handler_takes();
}

static const struct adversary searchers[] = {
    {"a handler looks into the wilderness, and takes", handler_searches, true},
    {"idle marks almost everything", idle_marks, false},
    {"idle collects, and a thread takes and gives back", idle_collects_and_thread_takes, false},
    {0},
};

static void furnish_empty_bank(void)
{
    add_bank_of(PIECE_BYTES);
}

/* The search for an address just below a bank comes upon that bank. */
static void store_beside_bank(void)
{
    store(&scene.guarded.place[SHORT_TYPED]->slot[2], (struct cell *)props.ram);
    store(&scene.guarded.place[SHORT_TYPED]->slot[1], take_gift());
}

static void thread_removes_bank(void)
{
    lull_thread_switch(NULL);
    succeeds(remove_and_spoil_bank(props.ram + ROW_SIZE));
    mark_until_last_root();
}

static const struct adversary bank_remover[] = {
    {"a thread removes a bank, and idle marks almost everything", thread_removes_bank, false},
    {0},
};

static void furnish_gift_in_bank(void)
{
    const void *first_bank = *home_of(GIFT);
    furnish_empty_bank();
    succeeds(lull_set_bank_use(first_bank, LULL_BANK_CLOSED));
    hide_subject_with_gift();
    succeeds(lull_set_bank_use(first_bank, LULL_BANK_GENERAL));
}

/* An inner pointer, so that the barrier has to search. */
static void store_into_bank(void)
{
    store(&scene.guarded.place[SHORT_TYPED]->slot[1], (struct cell *)&take_gift()->slot[2]);
}

/* After a failure, an adjoining piece extends its bank at once, and the tables move. */
static void extend_bank(void)
{
    char *piece = props.ram + ROW_SIZE + PIECE_BYTES;
    expect(!lull_alloc_data(SPARE_RAM_BYTES) && lull_take_error() == LULL_TOO_LARGE,
           "more was allocated than there is");
    succeeds(lull_add_memory(piece, PIECE_BYTES));
    expect(lie_in_one_bank(piece, piece - 1), "the scene is harmless: no bank was extended");
}

static void thread_extends_bank(void)
{
    lull_thread_switch(NULL);
    lull_collect();
    lull_thread_switch(&scene.rival);
    extend_bank();
    lull_thread_switch(
        NULL); /* twice, or Lull takes this stack for that of a thread on its way out */
    idle_marks();
}

static const struct adversary bank_extender[] = {
    {"a thread extends a bank, and idle marks almost everything", thread_extends_bank, false},
    {0},
};

static void handler_looks_into_bank(void)
{
    const struct cell *subject = *home_of(GIFT);
    expect(lull_base((const char *)(subject + 1) - 1) == subject &&
               lull_size(subject) == sizeof *subject,
           "a handler did not find a live object");
    keep_newcomer(AS_PLAIN, allocate(AS_PLAIN, LONG_CELLS));
}

static const struct adversary bank_reader[] = {
    {"a handler looks an object up, and allocates", handler_looks_into_bank, true},
    {0},
};

#define TRADE(furnishing) .furnish = (furnishing), .check = check_pages, .cast = traders

const struct operation block_operations[] = {
    {"free-cached", free_and_forget, OPEN, TRADE(furnish_subject), .ready = fill_cache},
    {"alloc-cached", alloc_cached, OPEN, TRADE(furnish_trade), .ready = fill_cache},
    {"page-cached", give_and_take_page, IN(RESTING) | IN(HALF_SWEPT), TRADE(furnish_pages),
     .ready = open_cache},
    {"page-nowait", give_and_take_page_nowait, IN(RESTING) | IN(FIRST_ROUND), TRADE(furnish_pages)},
    {"alloc-nowait", alloc_nowait, IN(FIRST_ROUND) | IN(HALF_SWEPT), TRADE(furnish_trade)},
    {"free-nowait", free_nowait, IN(RESTING) | IN(FIRST_ROUND) | IN(UNSWEPT),
     TRADE(furnish_subject)},
    {"alloc-beside-nowait", alloc_with_the_lock, IN(RESTING) | IN(FIRST_ROUND) | IN(UNSWEPT),
     TRADE(furnish_trade)},
    {"free-deferred", do_chores, IN(RESTING), TRADE(furnish_subject), .ready = leave_a_free,
     .from_idle = true},
    {"idle-beside-nowait", idle, IN(RESTING), .furnish = furnish_uncollectable, .ready = fill_cache,
     .check = check_pages, .cast = trading_handler, .from_idle = true, .repeats = true},
    {"collect-beside-nowait", collect_beside_frees, IN(RESTING), .furnish = furnish_trade,
     .check = check_pages, .cast = trading_handler, .repeats = true},
    {"grow-plain", grow_in_place, IN(FIRST_ROUND) | IN(HALF_SWEPT), TRADE(furnish_plain_resizing),
     .ready = leave_room_to_grow},
    {"grow-typed", grow_in_place, STRICT_ROUND, TRADE(furnish_typed_resizing),
     .ready = leave_room_to_grow},
    {"shrink-typed", shrink_in_place, IN(FIRST_ROUND) | STRICT_ROUND,
     TRADE(furnish_typed_resizing)},
    {"uncollectable-first", alloc_uncollectable, IN(FIRST_ROUND), TRADE(furnish_trade),
     .repeats = true},
    {"uncollectable", alloc_uncollectable, IN(RESTING) | IN(UNSWEPT) | STRICT_ROUND,
     TRADE(furnish_uncollectable)},
    {"uncollectable-in-idle", replace_uncollectable, IN(FIRST_ROUND), TRADE(furnish_uncollectable),
     .from_idle = true},
    {"alloc-in-new-rows", alloc_in_new_rows, IN(RESTING), .furnish = furnish_vast_bank,
     .ready = use_up_touched_rows, .check = check_pages, .cast = searchers,
     .needs_spare_ram = true},
    {"barrier-and-removal", store_beside_bank, IN(FIRST_ROUND), .furnish = furnish_empty_bank,
     .cast = bank_remover, .needs_spare_ram = true},
    {"barrier-and-extension", store_into_bank, IN(FIRST_ROUND) | STRICT_ROUND,
     .furnish = furnish_gift_in_bank, .cast = bank_extender, .needs_spare_ram = true},
    {"extend-bank", extend_bank, IN(HALF_SWEPT), .furnish = furnish_gift_in_bank,
     .cast = bank_reader, .needs_spare_ram = true, .repeats = true},
    {0},
};
