/* judge CPU IMAGE: runs a corpus, and looks for each array before every instruction, as a
 * collection would that preempted the thread there. At a call it looks again, in only the stack and
 * the registers that a call preserves.
 *
 * An array is lost if no word points into it or just past it, and it is read or written later. Each
 * loss is a line: the loop, `call` or `instruction`, the instruction's address, and how far the
 * nearest word lay before the array (negative) or beyond its end. The farthest case is given. */
#include "cpus.h"
#include "device.h"
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RAM_SIZE = 8 << 20, /* from address 0: the image, and the stack at the top */
    ARENA = 0x20000000,
    SPACING = 1 << 20, /* so that no address near one array lies in another */
    PLACES = 256,
    MOST_ARRAYS = 8,
    MOST_WORDS = 1024,
    MOST_STEPS = 1000000 /* in one loop */
};

enum moment {
    CALL,
    INSTRUCTION,
    MOMENTS
};

struct hiding {
    int64_t distance; /* 0 if there was none */
    uint64_t address;
};

struct array {
    uint64_t start, size;
    struct hiding hidden[MOMENTS], lost[MOMENTS];
};

static const struct cpu *cpu;
static _Alignas(4096) unsigned char ram[RAM_SIZE];
static struct array arrays[MOST_ARRAYS];
static unsigned array_count, places_used, loop, steps;
static uint64_t pc, words[MOST_WORDS];
static size_t word_count;
static bool in_call, finished;

static void require(bool condition, const char *otherwise)
{
    if (!condition) {
        fprintf(stderr, "judge: %s, in loop %u at %#" PRIx64 "\n", otherwise, loop, pc);
        exit(1);
    }
}

static void check(uc_err error)
{
    require(error == UC_ERR_OK, uc_strerror(error));
}

static void add_words(const unsigned char *from, size_t bytes)
{
    require(word_count + bytes / cpu->word <= MOST_WORDS, "the stack is too deep");
    for (size_t at = 0; at + cpu->word <= bytes; at += cpu->word) {
        words[word_count] = 0;
        memcpy(&words[word_count++], from + at, cpu->word);
    }
}

static void read_context(uc_engine *engine, enum moment moment)
{
    word_count = 0;
    for (const struct registers *set = cpu->registers; set->count; set++) {
        const unsigned bytes = moment == CALL ? set->kept : set->bytes;
        for (int i = 0; bytes && i < set->count; i++) {
            uint64_t value[2] = {0};
            uc_reg_read(engine, set->first + i, value);
            add_words((const unsigned char *)value, bytes);
        }
    }
    uint64_t sp = 0;
    check(uc_reg_read(engine, cpu->sp, &sp));
    sp -= moment == CALL ? 0 : cpu->red_zone;
    require(sp <= RAM_SIZE, "the stack pointer is wild");
    add_words(ram + sp, RAM_SIZE - sp);
}

static int64_t distance_to(const struct array *array)
{
    int64_t nearest = SPACING / 2;
    for (size_t i = 0; i < word_count && nearest; i++) {
        const uint64_t before = array->start - words[i], after = words[i] - array->start;
        if (after <= array->size)
            nearest = 0;
        else if (before < (uint64_t)llabs(nearest))
            nearest = -(int64_t)before;
        else if (after - array->size < (uint64_t)llabs(nearest))
            nearest = (int64_t)(after - array->size);
    }
    return nearest;
}

static void look(uc_engine *engine, enum moment moment)
{
    read_context(engine, moment);
    for (struct array *array = arrays; array < arrays + array_count; array++) {
        const int64_t distance = distance_to(array);
        if (llabs(distance) > llabs(array->hidden[moment].distance))
            array->hidden[moment] = (struct hiding){distance, pc};
    }
}

/* A real callee would overwrite the copies that linger in its scratch registers. */
static void forget_scratch(uc_engine *engine)
{
    static const uint64_t zero[2];
    for (const struct registers *set = cpu->registers; set->count; set++) {
        for (int i = 0; !set->kept && i < set->count; i++) {
            uint64_t value[2] = {0};
            uc_reg_read(engine, set->first + i, value);
            if (value[0] >= RAM_SIZE) /* no return address */
                check(uc_reg_write(engine, set->first + i, zero));
        }
    }
}

static void step(uc_engine *engine, uint64_t address, uint32_t size, void *unused)
{
    (void)size, (void)unused;
    pc = address;
    require(++steps < MOST_STEPS, "it does not end");
    if (in_call)
        forget_scratch(engine);
    in_call = false;
    look(engine, INSTRUCTION);
}

static void touch(uint64_t address, unsigned size, unsigned slack)
{
    struct array *array = arrays;
    while (array < arrays + array_count &&
           (address < array->start || address + size > array->start + array->size + slack))
        array++;
    require(array < arrays + array_count, "an access is outside every array");
    memcpy(array->lost, array->hidden, sizeof array->lost);
}

/* The emulator makes two aligned reads of an unaligned one. */
static uint64_t read_arena(uc_engine *engine, uint64_t offset, unsigned size, void *unused)
{
    (void)engine, (void)unused;
    touch(ARENA + offset, size, 7);
    return 0;
}

static void write_arena(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value,
                        void *unused)
{
    (void)engine, (void)value, (void)unused;
    touch(ARENA + offset, size, 0);
}

static void end_loop(void)
{
    for (const struct array *array = arrays; array < arrays + array_count; array++) {
        for (enum moment moment = CALL; moment < MOMENTS; moment++) {
            const struct hiding *lost = &array->lost[moment];
            if (lost->distance)
                printf("%u %s %#" PRIx64 " %" PRId64 "\n", loop,
                       moment == CALL ? "call" : "instruction", lost->address, lost->distance);
        }
    }
    array_count = steps = 0;
}

static uint64_t size_wanted;

static uint64_t read_device(uc_engine *engine, uint64_t offset, unsigned size, void *unused)
{
    (void)engine, (void)size, (void)unused;
    require(offset == DEVICE_ARRAY && array_count < MOST_ARRAYS, "a bad request for an array");
    const uint64_t start = ARENA + places_used++ % PLACES * SPACING;
    arrays[array_count++] = (struct array){.start = start, .size = size_wanted};
    return start;
}

static void write_device(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value,
                         void *unused)
{
    (void)size, (void)unused;
    if (offset == DEVICE_ARRAY || offset == DEVICE_CALL) {
        size_wanted = value;
        in_call = offset == DEVICE_CALL;
        look(engine, CALL);
        return;
    }
    end_loop();
    loop = (unsigned)value;
    finished = offset == DEVICE_FINISH;
    if (finished)
        check(uc_emu_stop(engine));
}

/* The same for both classes of ELF. */
#define LOAD(Elf, file)                                                              \
    const Elf##_Ehdr *header = (const void *)(file);                                 \
    const Elf##_Phdr *part = (const void *)((file) + header->e_phoff);               \
    for (unsigned left = header->e_phnum; left--; part++) {                          \
        require(part->p_vaddr + part->p_memsz < RAM_SIZE, "the image does not fit"); \
        if (part->p_type == PT_LOAD)                                                 \
            memcpy(ram + part->p_vaddr, (file) + part->p_offset, part->p_filesz);    \
    }                                                                                \
    return header->e_entry

/* Returns the entry point. */
static uint64_t load(const char *path)
{
    static _Alignas(8) unsigned char file[RAM_SIZE];
    FILE *stream = fopen(path, "rb");
    require(stream && fread(file, 1, sizeof file, stream) && feof(stream), "cannot read the image");
    fclose(stream);
    if (file[EI_CLASS] == ELFCLASS64) {
        LOAD(Elf64, file);
    }
    LOAD(Elf32, file);
}

int main(int count, char **arguments)
{
    for (size_t i = 0; count == 3 && i < sizeof cpus / sizeof *cpus; i++) {
        if (!strcmp(cpus[i].name, arguments[1]))
            cpu = &cpus[i];
    }
    require(cpu, "usage: judge CPU IMAGE");

    uc_engine *engine;
    uc_hook hook;
    const uint64_t entry = load(arguments[2]),
                   sp = RAM_SIZE - 64 - (cpu->arch == UC_ARCH_X86 ? cpu->word : 0);
    check(uc_open(cpu->arch, cpu->mode, &engine));
    check(uc_ctl_set_cpu_model(engine, cpu->model));
    check(uc_mem_map_ptr(engine, 0, RAM_SIZE, UC_PROT_ALL, ram));
    check(uc_mmio_map(engine, DEVICE, 4096, read_device, NULL, write_device, NULL));
    check(
        uc_mmio_map(engine, ARENA, (size_t)PLACES * SPACING, read_arena, NULL, write_arena, NULL));
    check(uc_hook_add(engine, &hook, UC_HOOK_CODE, (void *)step, NULL, 0, RAM_SIZE));
    check(uc_reg_write(engine, cpu->sp, &sp));
    if (cpu->registers == arm_registers)
        check(uc_reg_write(engine, UC_ARM_REG_FPEXC, &(uint32_t){1U << 30})); /* turns the FPU on */
    check(uc_emu_start(engine, entry, RAM_SIZE, 0, 0));
    require(finished, "it stopped early");
    return 0;
}
