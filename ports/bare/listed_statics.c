/* The bounds of the plugin's list of variables. */
#include <lull/internal/library.h>

/* Any linker knows __start_, but GNU ld then keeps each listed variable, even if nothing uses it.
 * Only GNU ld knows the other names, and it comes with GCC. */
#ifdef __clang__
extern const char listed_start[] __asm__("__start_lull_statics") __attribute__((weak));
extern const char listed_extent[] __asm__("__stop_lull_statics") __attribute__((weak));
#define LISTED_BYTES(start, end) ((end) - (start))
#else
extern const char listed_start[] __asm__(".startof.lull_statics") __attribute__((weak));
extern const char listed_extent[] __asm__(".sizeof.lull_statics") __attribute__((weak));
#define LISTED_BYTES(start, size) (size)
#endif

/* Read as volatile, since position-independent code can name a weak symbol only through a global
 * offset table. */
static const char *const listed_symbols[] = {listed_start, listed_extent};

size_t lull_port_listed_statics(const struct lull_listed_static **first)
{
    const char *const volatile *symbols = listed_symbols;
    uintptr_t start = (uintptr_t)symbols[0];
    *first = (const struct lull_listed_static *)start;
    return LISTED_BYTES(start, (uintptr_t)symbols[1]) / sizeof **first;
}

uintptr_t lull_port_skip_guarded(uintptr_t start, uintptr_t end)
{
    (void)end;
    return start;
}
