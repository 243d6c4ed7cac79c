/* Collected objects in C++17, with no exceptions, RTTI or standard library.
 *
 *     struct Node {
 *         lull::Member<Node> children[2];
 *         lull::Weak<Node> parent;
 *         using Fields = lull::Fields<Node, &Node::children, &Node::parent>;
 *     };
 *     Node *node = lull::make<Node>();
 *
 * Locals, arguments and statics may be ordinary pointers.
 *
 * What makes or roots an object may wait for Lull's lock; stores never do. */
#ifndef LULL_HPP
#define LULL_HPP

#include <lull.h>
#include <lull/finalize.h>
#include <lull/keep.h>
#include <lull/port.h>
#include <lull/weak.h>

namespace lull
{
namespace detail
{
struct Place {
    void *address;
};

#ifdef LULL_SMP
template <class T> T *load(T *const &slot)
{
    return __atomic_load_n(&slot, __ATOMIC_ACQUIRE);
}

/* A marker may be reading what `work` wrote, so the others wait for it and do not repeat it. */
template <class Work> void once(unsigned &done, Work work)
{
    static unsigned busy;
    if (__atomic_load_n(&done, __ATOMIC_ACQUIRE))
        return;
    uintptr_t saved = lull_port_mask();
    while (__atomic_exchange_n(&busy, 1, __ATOMIC_ACQUIRE)) {
    }
    if (!__atomic_load_n(&done, __ATOMIC_RELAXED))
        work();
    __atomic_store_n(&done, 1, __ATOMIC_RELEASE);
    __atomic_store_n(&busy, 0, __ATOMIC_RELEASE);
    lull_port_unmask(saved);
}
using Once = unsigned;
#else
template <class T> T *load(T *const &slot)
{
    return slot;
}

/* Threads that race to it write the same values. */
template <class Work> void once(bool &done, Work work)
{
    if (!__atomic_load_n(&done, __ATOMIC_RELAXED)) {
        work();
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        __atomic_store_n(&done, true, __ATOMIC_RELAXED);
    }
}
using Once = bool;
#endif

/* What the three kinds of pointer have in common. */
template <class Self, class T> struct Pointer {
    operator T *() const
    {
        return static_cast<const Self *>(this)->get();
    }
    T *operator->() const
    {
        return *this;
    }
};
} // namespace detail
} // namespace lull

/* Placement new, without <new>. */
inline void *operator new(size_t, lull::detail::Place place)
{
    return place.address;
}
inline void operator delete(void *, lull::detail::Place)
{
}

namespace lull
{
/* A field that keeps its target alive. Every write has the barrier. Thread or handler. */
template <class T> class Member : public detail::Pointer<Member<T>, T>
{
  public:
    constexpr Member() = default;
    Member(T *pointer)
    {
        *this = pointer;
    }
    Member(const Member &other) : Member(other.get())
    {
    }
    Member &operator=(T *pointer)
    {
        LULL_STORE(target, pointer);
        return *this;
    }
    Member &operator=(const Member &other)
    {
        return *this = other.get();
    }
    T *get() const
    {
        return detail::load(target);
    }

  private:
    T *target = nullptr;
};

/* A field that reads as nullptr once its target is dead. Read it into a local, and test that.
 * Thread or handler. */
template <class T> class Weak : public detail::Pointer<Weak<T>, T>
{
  public:
    constexpr Weak() = default;
    Weak(T *pointer)
    {
        *this = pointer;
    }
    Weak(const Weak &other) : Weak(other.get())
    {
    }
    Weak &operator=(T *pointer)
    {
        lull_weak_field_set(&target, pointer);
        return *this;
    }
    Weak &operator=(const Weak &other)
    {
        return *this = other.get();
    }
    T *get() const
    {
        return static_cast<T *>(lull_weak_field_get(&target));
    }

  private:
    void *target = nullptr;
};

/* Keeps an object alive from memory that Lull does not scan. An object's first root allocates, and
 * if that fails the handle is nullptr. Thread. */
template <class T> class Root : public detail::Pointer<Root<T>, T>
{
  public:
    constexpr Root() = default;
    Root(T *pointer) : target(pointer && lull_root(pointer) == LULL_OK ? pointer : nullptr)
    {
    }
    Root(const Root &other) : Root(other.get())
    {
    }
    Root &operator=(Root other)
    {
        T *old = target;
        target = other.target;
        other.target = old;
        return *this;
    }
    ~Root()
    {
        if (target)
            lull_unroot(target);
    }
    T *get() const
    {
        return target;
    }

  private:
    T *target = nullptr;
};

namespace detail
{
template <class T> void describe(lull_field &field, const Member<T> &)
{
    field.count = 1;
}

template <class T> void describe(lull_field &field, const Weak<T> &)
{
    field.count = 1;
    field.kind = &lull_weak_kind;
}

template <class T, size_t length> void describe(lull_field &field, const Member<T> (&)[length])
{
    static_assert(length < 1 << 20, "this array is too long");
    field.count = length;
}

template <class T> void destroy(void *object)
{
    static_cast<T *>(object)->~T();
}

template <class T> constexpr auto has_strict_destructor(int) -> decltype(bool{T::strict_destructor})
{
    return T::strict_destructor;
}

template <class T> constexpr bool has_strict_destructor(long)
{
    return false;
}

template <class T> constexpr lull_ending finalizer()
{
#if __has_builtin(__is_trivially_destructible)
    constexpr bool trivial = __is_trivially_destructible(T);
#else
    constexpr bool trivial = __has_trivial_destructor(T);
#endif
    if constexpr (trivial)
        return {};
    else
        return {destroy<T>, lull_set_finalizer};
}

/* The compiler's name for this function ends in "T = name]". */
template <class T> constexpr auto name_of()
{
    struct {
        char text[32];
    } name{};
    const char *from = __PRETTY_FUNCTION__;
    while (*from++ != '=') {
    }
    for (size_t i = 0; i + 1 < sizeof name.text && from[i + 2]; i++)
        name.text[i] = from[i + 1];
    return name;
}
} // namespace detail

/* Lists every Member, array of Members and Weak in T. The target of one that is left out may be
 * freed; Lull's plugin for clang refuses that. A derived class says `using Fields =
 * Base::Fields::And<Derived, &Derived::more>`. */
template <class T, auto... members> struct Fields {
    using Owner = T;
    template <class Derived, auto... more> using And = Fields<Derived, members..., more...>;

    /* C++ has no constant for the offset of a pointer to a member, so the first call fills the
     * table in. */
    static const lull_type *type()
    {
        static constexpr auto name = detail::name_of<T>();
        static lull_field fields[sizeof...(members) + 1];
        static constexpr lull_type layout = {name.text, sizeof(T),
                                             fields,    sizeof...(members),
                                             {},        detail::finalizer<T>(),
                                             false,     detail::has_strict_destructor<T>(0)};
        static detail::Once filled;
        detail::once(filled, [] {
            [[maybe_unused]] lull_field *field = fields;
            (fill(*field++, members), ...);
        });
        return &layout;
    }

  private:
    /* Nothing is read at that address. The cast refuses a virtual base, whose offset would be. */
    template <class Field, class Base> static void fill(lull_field &field, Field Base::*member)
    {
        const T *object = reinterpret_cast<const T *>(uintptr_t{4096});
        const Field &slot = object->*static_cast<Field T::*>(member);
        field.offset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&slot) - 4096);
        detail::describe(field, slot);
    }
};

/* In place of a list, `using Fields = lull::DerivedFields` has that plugin find every reference in
 * the class, and in those derived from it. Without the plugin the program does not link. */
struct DerivedFields {
    template <class T> static const lull_type *type()
    {
        static constexpr auto name = detail::name_of<T>();
        static constexpr lull_type layout = {name.text,
                                             sizeof(T),
                                             LULL_DERIVED_TABLE,
                                             1,
                                             {},
                                             detail::finalizer<T>(),
                                             false,
                                             detail::has_strict_destructor<T>(0)};
        return &layout;
    }
};

namespace detail
{
template <class T> const lull_type *type_of()
{
    static_assert(alignof(T) <= 4096, "this type's alignment is too large");
    if constexpr (__is_same(typename T::Fields, DerivedFields)) {
        return DerivedFields::type<T>();
    } else {
        static_assert(__is_same(typename T::Fields::Owner, T),
                      "this class needs Fields of its own");
        return T::Fields::type();
    }
}
} // namespace detail

/* A collected T, or nullptr with the cause in lull_take_error. Unless its destructor is trivial,
 * that is its finalizer: lull_run_finalizers runs it. A class promises
 * LULL_STRICT_FINALIZERS by `static constexpr bool strict_destructor = true;`.
 * Thread; costs and fails as lull_new does. */
template <class T, class... Arguments> T *make(Arguments &&...arguments)
{
    const lull_type *type = detail::type_of<T>();
    void *memory;
    if constexpr (alignof(T) > 2 * sizeof(void *))
        memory = lull_heap_new(nullptr, type, 1, alignof(T));
    else
        memory = lull_new(type);
    if (!memory)
        return nullptr;
    return ::new (detail::Place{memory}) T(static_cast<Arguments &&>(arguments)...);
}
} // namespace lull

#endif
