/* The same in C++: bases, templates, private fields and the standard library's classes. */
#include "words.h"
#include <lull.hpp>
#ifdef __linux__
#include <array>
#include <optional>
#include <variant>
#endif

template <class T, class... Arguments> static T *make_and_hold(Arguments &...arguments)
{
    return static_cast<T *>(hold(lull::make<T>(arguments...), sizeof(T)));
}

struct Base {
    uintptr_t number;
    lull::Member<Base> strong;
    using Fields = lull::DerivedFields;
};

class Secret
{
    lull::Weak<Base> weak[2];

  public:
    void expect_own()
    {
        EXPECT(WEAK, weak);
    }
};

template <class T> struct Box {
    uintptr_t gap;
    T content;
    using Fields = lull::DerivedFields;
};

static void bases_and_nested_classes()
{
    struct Whole : Secret, Base {
        Box<lull::Member<Base>> boxes[12];
        Base *raw;
        int Base::*offset;
    };
    Whole *it = make_and_hold<Whole>();
    it->expect_own();
    EXPECT(STRONG, it->strong);
    for (auto &box : it->boxes)
        EXPECT(STRONG, box.content);
    EXPECT(STRONG, it->raw);
    check_words();
}

struct Left : virtual Base {
    lull::Member<Base> left;
};
struct Right : virtual Base {
    uintptr_t gap;
    lull::Weak<Base> right;
};
struct Diamond : Left, Right {
    uintptr_t more[3];
};

static void a_virtual_base_lies_where_the_whole_object_puts_it()
{
    Diamond *it = make_and_hold<Diamond>();
    EXPECT(STRONG, it->strong);
    EXPECT(STRONG, it->left);
    EXPECT(WEAK, it->right);
    check_words();

    Left *part = make_and_hold<Left>();
    EXPECT(STRONG, part->strong);
    EXPECT(STRONG, part->left);
    check_words();
}

static void each_instance_of_a_template_has_its_own()
{
    make_and_hold<Box<uintptr_t>>();
    check_words();
    auto *it = make_and_hold<Box<void *>>();
    EXPECT(STRONG, it->content);
    check_words();
}

static void a_reference_is_traced()
{
    struct Bound {
        int &target;
        using Fields = lull::DerivedFields;
        explicit Bound(int &given) : target(given)
        {
        }
    };
    static int number;
    expect(STRONG, make_and_hold<Bound>(number), WORD);
    check_words();
}

namespace early
{
/* Its value is worked out before the plugin sees it. */
constexpr lull_type type = {"box", sizeof(Box<void *>), LULL_DERIVED_TABLE, 1, {}, {}, false,
                            false};
static_assert(type.size == 2 * WORD);
} // namespace early

static void a_constant_layout_is_derived_too()
{
    auto *it = static_cast<Box<void *> *>(hold(lull_new(&early::type), early::type.size));
    EXPECT(STRONG, it->content);
    check_words();
}

static size_t destroyed;

static NOINLINE void make_garbage()
{
    struct Counted : Base {
        ~Counted()
        {
            destroyed++;
        }
    };
    for (size_t i = 0; i < 10; i++)
        lull::make<Counted>();
}

static void a_destructor_is_the_finalizer()
{
    make_garbage();
    scrub_stack();
    lull_collect();
    lull_run_finalizers(nullptr, SIZE_MAX);
    CHECK_LE(8, destroyed);
}

#ifdef __linux__
static void the_librarys_classes()
{
    struct Fussy { /* std::variant keeps such a class in bytes */
        lull::Member<Base> member;
        ~Fussy()
        {
        }
    };
    struct Whole {
        std::array<lull::Member<Base>, 3> array;
        std::optional<lull::Member<Base>> optional;
        std::variant<int, Fussy> variant;
        using Fields = lull::DerivedFields;
    };
    Whole *it = make_and_hold<Whole>();
    EXPECT(STRONG, it->array);
    EXPECT(STRONG, it->optional.emplace());
    EXPECT(STRONG, it->variant.emplace<Fussy>());
    check_words();
}
#endif

int main()
{
    start_lull();
    RUN(bases_and_nested_classes);
    RUN(a_virtual_base_lies_where_the_whole_object_puts_it);
    RUN(each_instance_of_a_template_has_its_own);
    RUN(a_reference_is_traced);
    RUN(a_constant_layout_is_derived_too);
    RUN(a_destructor_is_the_finalizer);
#ifdef __linux__
    RUN(the_librarys_classes);
#endif
    return finish_tests();
}
