/* The static data of the program and its libraries.
 *
 * A scan cannot take the loader's lock, which a thread that stands still for Lull may have. It
 * reads the loader's lists as a debugger does, while other threads may change them. So it only
 * peeks at a late library and its record. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "process.h"
#include <link.h>
#include <lull/port.h>
#include <lull/roots.h>
#include <string.h>
#include <sys/auxv.h>

#ifdef LULL_HOST_FINDS_ROOTS

enum {
    MOST_RECORD_WORDS = 512,
    MOST_HOPS = 1 << 16, /* more libraries than a process has mappings: a freed record led astray */
    HEADERS_AT_ONCE = 16
};

/* A field's bits, its count and its offset. */
extern const uint32_t _thread_db_link_map_l_tls_modid[3];

/* These lie side by side in the private part of a struct link_map. */
struct header_fields {
    const ElfW(Phdr) * headers;
    ElfW(Addr) entry;
    ElfW(Half) count;
};

/* The struct r_debug_extended of glibc 2.35. */
struct name_space {
    struct r_debug base;
    const struct name_space *next;
};

static struct {
    const struct name_space *first_space;
    const struct link_map *last_fixed;
    size_t headers_at;
    size_t module_at;
} loader;

static const struct header_fields *headers_of(const struct link_map *map)
{
    return (const void *)((const char *)map + loader.headers_at);
}

static void find_header_fields(const struct link_map *program)
{
    loader.module_at = _thread_db_link_map_l_tls_modid[2];
    for (loader.headers_at = sizeof *program;
         loader.headers_at < loader.module_at &&
         loader.module_at < MOST_RECORD_WORDS * sizeof(uintptr_t);
         loader.headers_at += sizeof(uintptr_t)) {
        const struct header_fields *fields = headers_of(program);
        if ((uintptr_t)fields->headers == getauxval(AT_PHDR) &&
            fields->count == getauxval(AT_PHNUM))
            return;
    }
    lull_port_panic("this glibc's struct link_map is not as lull_port_start knows it");
}

static const ElfW(Dyn) * find_tag(const ElfW(Dyn) * from, ElfW(Sword) tag)
{
    while (from && from->d_tag != tag)
        from = from->d_tag == DT_NULL ? NULL : from + 1;
    return from;
}

/* The loader relocates the table's address only where it can write there. */
static const char *string_of(const struct link_map *map, const ElfW(Dyn) * entry)
{
    uintptr_t table = find_tag(map->l_ld, DT_STRTAB)->d_un.d_ptr;
    return (const char *)(table < map->l_addr ? table + map->l_addr : table) + entry->d_un.d_val;
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool answers_to(const struct link_map *map, const char *name)
{
    const ElfW(Dyn) *own = find_tag(map->l_ld, DT_SONAME);
    return !strcmp(file_name(map->l_name), file_name(name)) ||
           (own && !strcmp(string_of(map, own), name));
}

static void fix_library(const struct link_map *program, const char *name)
{
    bool beyond = false;
    const struct link_map *map = program;
    for (; map && !answers_to(map, name); map = map->l_next)
        beyond |= map == loader.last_fixed;
    if (map && beyond)
        loader.last_fixed = map;
}

/* What came with the program is first in the list, and ends with the last that any of it needs.
 * This is a callback only so as to have the loader's lock. */
static int find_fixed_libraries(struct dl_phdr_info *info, size_t size, void *program)
{
    (void)info;
    (void)size;
    const struct link_map *map = loader.last_fixed = program;
    const ElfW(Ehdr) *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (vdso && map->l_next &&
        (uintptr_t)headers_of(map->l_next)->headers == (uintptr_t)vdso + vdso->e_phoff)
        loader.last_fixed = map->l_next;
    for (;; map = map->l_next) {
        for (const ElfW(Dyn) *need = map->l_ld; (need = find_tag(need, DT_NEEDED)); need++)
            fix_library(program, string_of(map, need));
        if (map == loader.last_fixed)
            return 1;
    }
}

static bool is_data(const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags & PF_W;
}

static lull_status add_data(uintptr_t base, const ElfW(Phdr) * segments, size_t count)
{
    lull_status status = LULL_OK;
    for (size_t i = 0; i < count && status == LULL_OK; i++) {
        if (is_data(&segments[i]))
            status = lull_add_root_range((const void *)(base + segments[i].p_vaddr),
                                         segments[i].p_memsz);
    }
    return status;
}

/* Stops at the object that Lull is linked into, and leaves its description. */
static int find_own_object(struct dl_phdr_info *info, size_t size, void *own)
{
    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (is_data(segment) &&
            (uintptr_t)&loader - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            *(struct dl_phdr_info *)own = *info;
            return 1;
        }
    }
    return 0;
}

/* A late library that has Lull in it counts as fixed too, so that the self-test finds its data. */
lull_status lull_host_add_libraries(void)
{
    /* `_r_debug` may be the program's own copy, which the loader does not keep up to date. */
    struct link_map *program = _r_debug.r_map;
    if (!program)
        lull_port_panic("the loader has no list of libraries for lull_port_start");
    const ElfW(Dyn) *debug = find_tag(program->l_ld, DT_DEBUG);
    loader.first_space =
        debug && debug->d_un.d_ptr ? (const void *)debug->d_un.d_ptr : (const void *)&_r_debug;
    find_header_fields(program);
    dl_iterate_phdr(find_fixed_libraries, program);

    struct dl_phdr_info own = {0};
    dl_iterate_phdr(find_own_object, &own);
    for (const struct link_map *map = program;; map = map->l_next) {
        const struct header_fields *fields = headers_of(map);
        if (fields->headers == own.dlpi_phdr)
            own.dlpi_phnum = 0;
        lull_status status = add_data(map->l_addr, fields->headers, fields->count);
        if (status != LULL_OK)
            return status;
        if (map == loader.last_fixed)
            return add_data(own.dlpi_addr, own.dlpi_phdr, own.dlpi_phnum);
    }
}

/* Gives the first late library of a name space, or 0. False if there is no such space. Those of
 * dlmopen are static, and stay in their list. */
static bool find_first_late(size_t number, uintptr_t *first)
{
    const struct name_space *space = loader.first_space;
    if (number && __atomic_load_n(&space->base.r_version, __ATOMIC_ACQUIRE) < 2)
        return false;
    for (size_t i = 0; i < number && space; i++)
        space = __atomic_load_n(&space->next, __ATOMIC_ACQUIRE);
    if (space)
        *first = (uintptr_t)__atomic_load_n(
            number ? &space->base.r_map : &loader.last_fixed->l_next, __ATOMIC_ACQUIRE);
    return space;
}

static bool peek_links(struct link_map *copy, uintptr_t map)
{
    return map && lull_host_peek(copy, map, sizeof *copy);
}

/* Libraries are added only at the end, so the pass goes backwards: from each record to one that
 * it then sees pointing to it, until the list's head does. Any library that was there all along is
 * in that chain, as all before it are older still, and so were no freed or reused memory. */
static void seek_previous(struct lull_host_libraries *pass, uintptr_t first)
{
    struct link_map links;
    if (!pass->probe) { /* `l_prev` is only a hint: a thread may stand still before it mends that */
        pass->probe =
            peek_links(&links, pass->map) && links.l_prev ? (uintptr_t)links.l_prev : first;
        pass->hops = pass->probe != first ? 0 : 1;
    }
    bool readable = peek_links(&links, pass->probe);
    if (readable && (uintptr_t)links.l_next == pass->map) {
        pass->map = pass->probe;
        pass->probe = pass->header = 0;
        pass->reading = true;
    } else if (!pass->hops++) {
        pass->probe = first;
    } else if (readable && links.l_next && pass->hops < MOST_HOPS) {
        pass->probe = (uintptr_t)links.l_next;
    } else { /* `map` has been unloaded: begin again at the end */
        pass->map = pass->probe = 0;
    }
}

/* Finds the next segment of data; or with the last, the thread-local block. It finds nothing if
 * the headers are not those of the record, since then the library has been unloaded. */
static void read_headers(struct lull_host_libraries *pass, struct lull_system_range *range)
{
    struct link_map map;
    struct header_fields fields;
    pass->reading = false;
    if (!peek_links(&map, pass->map) ||
        !lull_host_peek(&fields, pass->map + loader.headers_at, sizeof fields) || !fields.headers)
        return;

    ElfW(Phdr) some[HEADERS_AT_ONCE];
    ElfW(Phdr) data = {0};
    size_t from = pass->header;
    size_t local_bytes = 0;
    bool genuine = false;
    bool more = false;
    for (size_t i = 0; i < fields.count; i++) {
        size_t count = fields.count - i < HEADERS_AT_ONCE ? fields.count - i : HEADERS_AT_ONCE;
        if (i % HEADERS_AT_ONCE == 0 &&
            !lull_host_peek(some, (uintptr_t)(fields.headers + i), count * sizeof *some))
            return;
        const ElfW(Phdr) *segment = &some[i % HEADERS_AT_ONCE];
        if (segment->p_type == PT_DYNAMIC) {
            genuine |= map.l_addr + segment->p_vaddr == (uintptr_t)map.l_ld;
        } else if (segment->p_type == PT_TLS) {
            local_bytes = segment->p_memsz;
        } else if (i >= from && is_data(segment)) {
            more = is_data(&data);
            if (!more) {
                data = *segment;
                pass->header = i + 1;
            }
        }
    }
    if (!genuine)
        return;
    range->start = map.l_addr + data.p_vaddr;
    range->end = range->start + data.p_memsz;
    pass->reading = more;
    pass->module_bytes = local_bytes;
    if (!more && local_bytes &&
        !lull_host_peek(&pass->module, pass->map + loader.module_at, sizeof pass->module))
        pass->module = 0;
}

bool lull_host_next_library(struct lull_host_libraries *pass, struct lull_system_range *range)
{
    uintptr_t first = 0;
    if (pass->reading) {
        read_headers(pass, range);
        return true;
    }
    for (; find_first_late(pass->space, &first); pass->space++) {
        if (first && first != pass->map) {
            seek_previous(pass, first);
            return true;
        }
        pass->map = pass->probe = 0;
    }
    return false;
}

#endif
