/* The static data that the last pause leaves out in a process: what the plugin lists, what is
 * read-only after relocation, and glibc's. glibc takes no memory from Lull, and the plugin knows
 * which of its functions keep a pointer that they are given. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <link.h>
#include <lull.h>
#include <lull/internal/library.h>
#include <string.h>
#include <sys/auxv.h>

extern const struct lull_listed_static listed_start[] __asm__("__start_lull_statics")
    __attribute__((weak));
extern const struct lull_listed_static listed_end[] __asm__("__stop_lull_statics")
    __attribute__((weak));

enum {
    MOST_GUARDED = 32 /* any more are just scanned */
};

static struct {
    size_t count;
    struct {
        uintptr_t start;
        size_t size;
    } parts[MOST_GUARDED];
} guarded;

static bool is_of_glibc(const struct dl_phdr_info *info)
{
    const char *slash = strrchr(info->dlpi_name, '/');
    return slash && (!strcmp(slash, "/libc.so.6") || !strcmp(slash, "/libm.so.6") ||
                     info->dlpi_addr == getauxval(AT_BASE));
}

static int note_guarded(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    const bool whole = is_of_glibc(info);
    for (size_t i = 0; i < info->dlpi_phnum && guarded.count < MOST_GUARDED; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (whole ? segment->p_type == PT_LOAD && segment->p_flags & PF_W
                  : segment->p_type == PT_GNU_RELRO) {
            guarded.parts[guarded.count].start = info->dlpi_addr + segment->p_vaddr;
            guarded.parts[guarded.count++].size = segment->p_memsz;
        }
    }
    return 0;
}

/* Later, a thread that stands still for Lull may have the loader's lock. */
__attribute__((constructor)) static void find_guarded(void)
{
    dl_iterate_phdr(note_guarded, NULL);
}

size_t lull_port_listed_statics(const struct lull_listed_static **first)
{
    *first = listed_start;
    return ((uintptr_t)listed_end - (uintptr_t)listed_start) / sizeof **first;
}

uintptr_t lull_port_skip_guarded(uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; i < guarded.count; i++) {
        size_t before = start - guarded.parts[i].start;
        if (before < guarded.parts[i].size) {
            size_t left = guarded.parts[i].size - before;
            return left < end - start ? start + left : end;
        }
    }
    return start;
}
