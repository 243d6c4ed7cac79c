#include "forms.h"

inline void *operator new(size_t, void *place) noexcept
{
    return place;
}

namespace
{

template <class T> class Handle
{
  public:
    explicit Handle(T *target) : target(target)
    {
    }

    Handle(const Handle &) = default;

    Handle &operator=(Handle &&other) noexcept
    {
        target = other.target;
        other.target = nullptr;
        return *this;
    }

  private:
    T *target;
};

struct Edge {
    Handle<void> source;
    Handle<void> target;
};

} // namespace

void form_constructor(void **to, void **from)
{
    new (to + 1) Edge{Handle<void>(from[1]), Handle<void>(from[2])};
}

void form_assignment(void **to, void **from)
{
    *reinterpret_cast<Edge *>(to + 1) = static_cast<Edge &&>(*reinterpret_cast<Edge *>(from + 1));
}

void form_closure(void **to, void **from)
{
    auto closure = [first = from[1], second = from[2]] { return first == second; };
    new (to + 1) decltype(closure)(closure);
}

// The callee, which has no barrier, writes its result straight into the object.
void form_foreign_result(void **to, void **from)
{
    void *volatile kept = from;
    new (to) block(get_foreign_block(reinterpret_cast<block *>(from)));
    (void)static_cast<void *>(kept);
}
