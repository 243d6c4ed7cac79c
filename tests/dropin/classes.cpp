/* <lull.hpp>, in a Linux process. A MISTAKE must not compile. */
#include "../support/tap.h"
#include <lull.hpp>
#include <lull/stats.h>
#include <stdlib.h>

enum {
    MANY = 100,
    MOST = 90
};

struct Leaf {
    int number = 0;
    using Fields = lull::Fields<Leaf>;
    explicit Leaf(int given) : number(given)
    {
    }
};

struct Holder {
    lull::Member<Leaf> strong[2];
    lull::Weak<Leaf> weak;
    using Fields = lull::Fields<Holder, &Holder::strong, &Holder::weak>;
};

static int destroyed;

struct Padding {
    char bytes[40] = {};
    virtual ~Padding()
    {
        destroyed++;
    }
};

struct alignas(128) Derived : Padding, Holder {
    lull::Member<Leaf> more;
#if MISTAKE != 1
    using Fields = Holder::Fields::And<Derived, &Derived::more>;
#endif
};

#if MISTAKE == 2
struct Raw {
    Leaf *unguarded;
    using Fields = lull::Fields<Raw, &Raw::unguarded>;
};
Raw *raw = lull::make<Raw>();
#endif

static Holder *volatile holders[MANY];

static void collect()
{
    scrub_stack();
    lull_collect();
}

static NOINLINE void fill(bool derived)
{
    for (int i = 0; i < MANY; i++) {
        Holder *holder = holders[i] = derived ? lull::make<Derived>() : lull::make<Holder>();
        holder->strong[1] = lull::make<Leaf>(i);
        holder->weak = holder->strong[1];
        if (derived)
            static_cast<Derived *>(holder)->more = lull::make<Leaf>(-i);
    }
}

static int broken()
{
    int count = 0;
    for (Holder *holder : holders)
        count += !holder->weak;
    return count;
}

static void let_go()
{
    for (Holder *holder : holders)
        holder->strong[1] = nullptr;
    collect();
}

static void forget_holders()
{
    for (auto &holder : holders)
        holder = nullptr;
    collect();
}

static void a_member_keeps_its_target_and_a_weak_does_not()
{
    fill(false);
    collect();
    CHECK(broken() == 0 && holders[7]->weak->number == 7);
    let_go();
    CHECK(broken() >= MOST);
    forget_holders();
    CHECK(!lull_finalizers_due(nullptr));
}

static void a_derived_class_is_traced_aligned_and_destroyed()
{
    fill(true);
    collect();
    CHECK(broken() == 0 && lull_verify(nullptr) == LULL_OK);
    for (Holder *holder : holders) {
        Derived *derived = static_cast<Derived *>(holder);
        CHECK(reinterpret_cast<uintptr_t>(derived) % 128 == 0 && lull_base(derived->more));
    }
    forget_holders();
    CHECK(destroyed == 0);
    CHECK(lull_run_finalizers(nullptr, MANY) >= MOST && destroyed >= MOST);
}

static size_t cycles()
{
    lull_stats stats;
    lull_get_stats(&stats);
    return stats.counters.cycles;
}

/* Each target passes from holder to holder while marking goes on. */
static void assignment_is_the_barrier()
{
    fill(false);
    for (size_t last = cycles() + 3; cycles() < last;) {
        lull_request_cycle();
        lull_step();
        for (Holder *holder : holders) {
            Holder *other = holders[rand() % MANY];
            Leaf *leaf = holder->strong[1];
            holder->strong[1] = other->strong[1];
            other->strong[1] = leaf;
        }
    }
    CHECK(broken() == 0);
}

static void a_root_keeps_its_target_from_unscanned_memory()
{
    fill(false);
    auto *roots = new lull::Root<Leaf>[MANY];
    for (int i = 0; i < MANY; i++) {
        lull::Root<Leaf> root = holders[i]->strong[1].get();
        roots[i] = root;
    }
    let_go();
    CHECK(broken() == 0 && roots[7]->number == 7);
    delete[] roots;
    collect();
    CHECK(broken() >= MOST);
}

int main()
{
    lull_config config = {};
    config.slice_work = 64;
    if (lull_init(malloc(1 << 20), 1 << 20, &config) != LULL_OK)
        return 1;
    RUN(a_member_keeps_its_target_and_a_weak_does_not);
    RUN(a_derived_class_is_traced_aligned_and_destroyed);
    RUN(assignment_is_the_barrier);
    RUN(a_root_keeps_its_target_from_unscanned_memory);
    return finish_tests();
}
