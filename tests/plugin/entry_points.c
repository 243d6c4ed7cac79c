/* The functions of <lull/plugin.h>, at the edges that no form of the sweep reaches. */
#define _DEFAULT_SOURCE
#include <lull/control.h>
#include <lull/plugin.h>
#include <lull/stats.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static bool failed;

static void report(bool holds, const char *name)
{
    static unsigned count;
    printf("%s %u %s\n", holds ? "ok" : "not ok", ++count, name);
    failed |= !holds;
}

static bool copies_as_memmove_does(void)
{
    _Alignas(16) char ours[96], theirs[sizeof ours];
    for (size_t to = 0; to < 40; to++) {
        for (size_t from = 0; from < 40; from++) {
            for (size_t size = 0; size < 50; size++) {
                for (size_t i = 0; i < sizeof ours; i++)
                    ours[i] = theirs[i] = (char)i;
                lull_copy_by(ours + to, ours + from, size, memmove);
                memmove(theirs + to, theirs + from, size);
                if (memcmp(ours, theirs, sizeof ours) != 0)
                    return false;
            }
        }
    }
    return true;
}

static bool stores_stay_as_they_are(const char *ram, size_t size)
{
    static volatile uintptr_t slot;
    bool stay = true;
    for (uintptr_t value = (uintptr_t)ram - 64; value < (uintptr_t)ram + size + 64; value += 4) {
        slot = value;
        lull_stored(&slot, value);
        lull_stored_bytes(&slot, 1, NULL);
        stay &= slot == value;
    }
    return stay && lull_verify(NULL) == LULL_OK;
}

int main(void)
{
    static _Alignas(16) char ram[1 << 20];
    lull_stored(ram, (uintptr_t)ram);
    report(copies_as_memmove_does(), "lull_copy_by is memmove, even before lull_init");

    lull_init(ram, sizeof ram, NULL);
    lull_alloc(100);
    lull_request_cycle();
    while (lull_current_phase() != LULL_MARKING)
        lull_step();
    report(copies_as_memmove_does(), "and while marking");
    report(stores_stay_as_they_are(ram, sizeof ram), "any value may be stored, and is left alone");

    const char *device = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    lull_stored_volatile(device, 1, NULL);
    report(lull_current_phase() == LULL_MARKING, "a device's register is not read back");
    puts("1..4");
    return failed;
}
