/* No play stores a pointer itself while the cycle runs, but for the one that tests the barrier. */
#define _GNU_SOURCE
#include "plays.h"

#include <argz.h>
#include <gc.h>
#include <getopt.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#ifdef __linux__
#include <pwd.h>
#define IN_STATICS BY_A_RULE
#else
#define IN_STATICS BY_THE_LAST_PAUSE
#endif
#ifdef __PICOLIBC__
#include <regex.h>
#elif defined(__NEWLIB__)
#define IS_NEWLIB
#include <reent.h>
#endif

#define ACT(name) static void name(UNUSED union place *place, UNUSED char *victim)
#define FINISH(name) static void name(UNUSED union place *place)
#define UNUSED __attribute__((unused))

enum {
    LAST = PLACE_WORDS - 1,
    MANY_NOTES = 40
};

static volatile long result;

ACT(by_strtol)
{
    result = strtol(victim, &place->texts[0], 10);
}

ACT(by_strtod)
{
    result = strtod(victim, &place->texts[0]) > 1;
}

ACT(by_address_of_strtoul)
{
    static unsigned long (*volatile convert)(const char *, char **, int) = strtoul;
    result = (long)convert(victim, &place->texts[0], 10);
}

ACT(by_wcstol)
{
    result = wcstol(wcscpy((wchar_t *)victim, L"12 a"), (wchar_t **)&place->words[0], 10);
}

ACT(by_strtok_r)
{
    result = !strtok_r(victim, " ", &place->texts[0]);
}

ACT(by_getsubopt)
{
    static char *const names[] = {"size", NULL};
    char *options = strcpy(victim, "size=1");
    result = getsubopt(&options, names, &place->texts[0]);

    static char none[1]; /* newlib's has kept a copy */
    char *unused;
    options = none;
    result = getsubopt(&options, names, &unused);
}

ACT(by_argz_extract)
{
    argz_extract(victim, strlen(victim) + 1, place->texts);
}

/* It stops at a byte that the pointer does not have. */
ACT(by_memccpy)
{
    int absent = 1;
    while (memchr(&victim, absent, sizeof victim))
        absent++;
    result = !memccpy(place, &victim, absent, sizeof victim);
}

ACT(by_fread)
{
    FILE *file = fmemopen(&victim, sizeof victim, "r");
    result = setvbuf(file, NULL, _IONBF, 0);
    result = (long)fread(place, sizeof victim, 1, file);
    result = fclose(file);
}

ACT(by_setjmp)
{
#ifdef __x86_64__
    __asm__ volatile("mov %0, %%r13" : : "r"(victim) : "r13");
#else
    __asm__ volatile("mov r9, %0" : : "r"(victim) : "r9");
#endif
    if (setjmp(place->registers))
        abort();
}

ACT(put_last)
{
    for (size_t i = 0; i < LAST; i++)
        place->texts[i] = "word";
    place->texts[LAST] = strcpy(victim, "-v");
}

static int by_first_letter(const void *left, const void *right)
{
    return **(char *const *)left - **(char *const *)right;
}

ACT(by_qsort)
{
    qsort(place->texts, PLACE_WORDS, sizeof(char *), by_first_letter);
}

ACT(by_getopt_long)
{
    static const struct option none[1];
    optind = 0;
    while (getopt_long(PLACE_WORDS, place->texts, "v", none, NULL) != -1)
        continue;
    optarg = NULL;
}

ACT(start_strtok)
{
    result = !strtok(victim, " ");
}

FINISH(end_strtok)
{
    static char other[] = "a b";
    result = !strtok(other, "");
}

ACT(by_vendors_static)
{
    vendor_keep(victim);
}

FINISH(empty_vendors_static)
{
    vendor_give_back();
}

static void never_runs(void *object, void *data)
{
    (void)object;
    (void)data;
    abort();
}

ACT(add_finalizer)
{
    GC_register_finalizer(place->words[0] = GC_malloc(VICTIM_BYTES), never_runs, NULL, NULL, NULL);
}

ACT(by_finalizers_data)
{
    GC_register_finalizer(place->words[0], never_runs, victim, NULL, NULL);
}

FINISH(remove_finalizer)
{
    GC_register_finalizer(place->words[0], NULL, NULL, NULL, NULL);
}

static void *first_word(union place *place)
{
    return place->words[0];
}

ACT(by_GC_posix_memalign)
{
    result = GC_posix_memalign(&place->words[0], 32, 40);
}

#ifdef __linux__
ACT(by_insque)
{
    insque(memset(victim, 0, 2 * sizeof(void *)), place);
}

static int differs(const void *left, const void *right)
{
    return *(void *const *)left != *(void *const *)right;
}

ACT(by_lsearch)
{
    size_t count = 1;
    result = !lsearch(&victim, place, &count, sizeof victim, differs);
}

ACT(by_pipe)
{
    int ends[2];
    if (pipe(ends) || write(ends[1], &victim, sizeof victim) < 0)
        abort();
    result = read(ends[0], place, sizeof victim);
    close(ends[0]);
    close(ends[1]);
}

ACT(by_fgetpwent_r)
{
    static char line[] = "a:x:1:1::/:/s\n";
    FILE *file = fmemopen(line, sizeof line - 1, "r");
    struct passwd *found;
    result = fgetpwent_r(file, (struct passwd *)place, victim, VICTIM_BYTES / 2, &found);
    result = fclose(file);
}

ACT(by_setvbuf)
{
    result = setvbuf(stdin, victim, _IOFBF, VICTIM_BYTES / 2);
}

FINISH(unbuffer)
{
    result = setvbuf(stdin, NULL, _IONBF, 0);
}

#else
static struct vendor_note *notes;
static void **vendors_block;
static void *tree;

ACT(by_biased_store)
{
    place->words[0] = (void *)((uintptr_t)victim - sizeof(void *));
}

ACT(by_biased_static)
{
    vendor_keep((void *)((uintptr_t)victim - sizeof(void *)));
}

ACT(make_notes)
{
    for (int i = 0; i < MANY_NOTES; i++)
        vendor_push(&notes, NULL);
}

ACT(by_old_note)
{
    vendor_write(&notes->next->pointer, victim);
}

ACT(by_new_note)
{
    vendor_push(&notes, victim);
}

FINISH(drop_notes)
{
    while (notes)
        vendor_pop(&notes);
}

ACT(make_vendors_block)
{
    vendors_block = vendor_resize(NULL, 4);
}

ACT(make_resized_block)
{
    vendors_block = vendor_resize(vendor_resize(NULL, 4), 100);
}

ACT(by_resized_block)
{
    vendor_write(vendors_block + 99, victim);
}

ACT(by_block_before_resizing)
{
    vendor_write(vendors_block, victim);
    vendors_block = vendor_resize(vendors_block, 100);
}

/* It stays where it is, and is the program's from then on. */
ACT(by_adopted_block)
{
    vendor_write(vendors_block, victim);
    vendors_block = realloc(vendors_block, 4 * sizeof *vendors_block);
}

FINISH(drop_vendors_block)
{
    free(vendors_block);
    vendors_block = NULL;
}

static int is_same(const void *left, const void *right)
{
    (void)left;
    (void)right;
    return 0;
}

ACT(by_key_of_tsearch)
{
    result = !tsearch(victim, &tree, is_same);
}

FINISH(drop_tree)
{
    tdelete(NULL, &tree, is_same);
}

ACT(by_asprintf)
{
    result = asprintf(&place->texts[0], "%s", "a");
}

ACT(by_posix_memalign)
{
    result = posix_memalign(&place->words[0], 32, 40);
}

ACT(by_root_of_tsearch)
{
    result = !tsearch("key", &place->words[0], is_same);
}

ACT(by_argz_add)
{
    size_t length = 0;
    result = argz_add(&place->texts[0], &length, "a");
}

ACT(by_hcreate_r)
{
    result = hcreate_r(1, (struct hsearch_data *)place);
}
#endif

#ifdef __PICOLIBC__
ACT(by_regcomp)
{
    result = regcomp((regex_t *)place, "a", REG_NOSUB);
}

static void *compiled_pattern(union place *place)
{
    return ((regex_t *)place)->re_g;
}
#endif

#ifdef IS_NEWLIB
static FILE *stream;
static size_t streams_size;

ACT(by_reentrant_strtol)
{
    result = _strtol_r(_REENT, victim, &place->texts[0], 10);
}

ACT(by_getline)
{
    static char text[] = "a\n";
    size_t size = 0;
    FILE *file = fmemopen(text, sizeof text - 1, "r");
    result = setvbuf(file, NULL, _IONBF, 0);
    result = __getline(&place->texts[0], &size, file);
    result = fclose(file);
}

ACT(open_stream)
{
    stream = open_memstream(&place->texts[0], &streams_size);
    result = setvbuf(stream, NULL, _IONBF, 0);
}

ACT(by_growing_stream)
{
    static const char text[200];
    result = (long)fwrite(text, sizeof text, 1, stream);
}

FINISH(close_stream)
{
    result = fclose(stream);
}

/* As an RTOS does, with the state in a task's block. */
ACT(by_threads_state)
{
    static struct _reent state;
    struct _reent *volatile usual = _impure_ptr;
    _impure_ptr = &state;
    result = !strtok(victim, " ");
    _impure_ptr = usual;
}
#endif

const struct play PLAYS[] = {
    {"strtol", BY_A_RULE, .act = by_strtol},
    {"strtod", BY_A_RULE, .act = by_strtod},
    {"strtoul, through a pointer", BY_A_RULE, .act = by_address_of_strtoul},
    {"wcstol", BY_A_RULE, .act = by_wcstol},
    {"strtok_r", BY_A_RULE, .act = by_strtok_r},
    {"getsubopt", BY_A_RULE, .act = by_getsubopt},
    {"argz_extract", BY_A_RULE, .act = by_argz_extract},
    {"memccpy", BY_A_RULE, .act = by_memccpy},
    {"fread", BY_A_RULE, .act = by_fread},
    {"setjmp", BY_A_RULE, .act = by_setjmp},
    {"qsort", BY_A_RULE, put_last, .act = by_qsort},
    {"getopt_long", BY_A_RULE, put_last, .act = by_getopt_long},
    {"strtok", IN_STATICS, .act = start_strtok, end_strtok},
    {"a library's static", BY_THE_LAST_PAUSE, .act = by_vendors_static, empty_vendors_static},
    {"a finalizer's data", BY_THE_LAYER, add_finalizer, .act = by_finalizers_data,
     remove_finalizer},
    {"GC_posix_memalign", BY_A_RULE, .act = by_GC_posix_memalign, .made = first_word},
#ifdef __linux__
    {"insque", BY_A_RULE, .act = by_insque},
    {"lsearch", BY_A_RULE, .act = by_lsearch},
    {"read", BY_A_RULE, .act = by_pipe},
    {"fgetpwent_r", BY_A_RULE, .act = by_fgetpwent_r},
    {"setvbuf", BY_A_RULE, .act = by_setvbuf, unbuffer},
#else
    {"a pointer just before a block", BY_A_RULE, .act = by_biased_store},
    {"the same in a library's static", BY_THE_LAST_PAUSE, .act = by_biased_static,
     empty_vendors_static},
    {"one of a library's many blocks", BY_THE_LAST_PAUSE, make_notes, .act = by_old_note,
     drop_notes},
    {"a library's new block", BY_THE_LAST_PAUSE, .act = by_new_note, drop_notes},
    {"a block that it has resized", BY_THE_LAST_PAUSE, make_resized_block, .act = by_resized_block,
     drop_vendors_block},
    {"a block that it then resizes", BY_THE_LAYER, make_vendors_block,
     .act = by_block_before_resizing, drop_vendors_block},
    {"a block that the program then resizes", BY_THE_LAYER, make_vendors_block,
     .act = by_adopted_block, drop_vendors_block},
    {"the key of tsearch", BY_THE_LAST_PAUSE, .act = by_key_of_tsearch, drop_tree},
    {"asprintf", BY_A_RULE, .act = by_asprintf, .made = first_word},
    {"posix_memalign", BY_A_RULE, .act = by_posix_memalign, .made = first_word},
    {"the root of tsearch", BY_A_RULE, .act = by_root_of_tsearch, .made = first_word},
    {"argz_add", BY_A_RULE, .act = by_argz_add, .made = first_word},
    {"hcreate_r", BY_A_RULE, .act = by_hcreate_r, .made = first_word},
#endif
#ifdef __PICOLIBC__
    {"regcomp", BY_A_RULE, .act = by_regcomp, .made = compiled_pattern},
#endif
#ifdef IS_NEWLIB
    {"_strtol_r", BY_A_RULE, .act = by_reentrant_strtol},
    {"a thread's own _reent", BY_THE_LAST_PAUSE, .act = by_threads_state},
    {"getline", BY_A_RULE, .act = by_getline, .made = first_word},
    {"open_memstream", BY_A_RULE, open_stream, .act = by_growing_stream, close_stream, first_word},
#endif
    {0}};
