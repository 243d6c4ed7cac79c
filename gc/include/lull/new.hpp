/* C++'s new and delete on Lull's malloc. Include this in one source file of the program.
 *
 * A C++ library's own operators call malloc, and so work without it. These need no such library,
 * and the leak report names the code that said `new`. They throw nothing: when memory runs out the
 * nothrow forms return nullptr, and the others panic.
 *
 * Each operator may wait for Lull's lock. */
#ifndef LULL_NEW_HPP
#define LULL_NEW_HPP

#include <lull/malloc.h>
#include <lull/port.h>

#if __has_include(<new>)
#include <new>
#else
namespace std
{
enum class align_val_t : size_t;
struct nothrow_t;
} // namespace std
#endif

static void *lull_or_panic(void *block)
{
    if (!block)
        lull_port_panic("operator new is out of memory");
    return block;
}

#define LULL_BLOCK(size, alignment) \
    lull_malloc_for(__builtin_return_address(0), size, static_cast<size_t>(alignment))

/* Each is kept out of line so that its return address lies in the caller. */
#define LULL_OPERATORS(NEW, DELETE)                                                    \
    [[gnu::noinline]] void *operator NEW(size_t size)                                  \
    {                                                                                  \
        return lull_or_panic(LULL_BLOCK(size, 0));                                     \
    }                                                                                  \
    [[gnu::noinline]] void *operator NEW(size_t size, std::align_val_t alignment)      \
    {                                                                                  \
        return lull_or_panic(LULL_BLOCK(size, alignment));                             \
    }                                                                                  \
    [[gnu::noinline]] void *operator NEW(size_t size, const std::nothrow_t &) noexcept \
    {                                                                                  \
        return LULL_BLOCK(size, 0);                                                    \
    }                                                                                  \
    [[gnu::noinline]] void *operator NEW(size_t size, std::align_val_t alignment,      \
                                         const std::nothrow_t &) noexcept              \
    {                                                                                  \
        return LULL_BLOCK(size, alignment);                                            \
    }                                                                                  \
    LULL_DELETE(DELETE(void *block))                                                   \
    LULL_DELETE(DELETE(void *block, size_t))                                           \
    LULL_DELETE(DELETE(void *block, std::align_val_t))                                 \
    LULL_DELETE(DELETE(void *block, size_t, std::align_val_t))

#define LULL_DELETE(signature)       \
    void operator signature noexcept \
    {                                \
        lull_malloc_release(block);  \
    }

LULL_OPERATORS(new, delete)
LULL_OPERATORS(new[], delete[])

#undef LULL_BLOCK
#undef LULL_DELETE
#undef LULL_OPERATORS
#endif
