/* All the checks, in C++. */
#include <algorithm>
#include <array>
#include <functional>
#include <list>
#include <lull.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

using lull::Member;

struct Bus {
    int users = 0;
    void reset();
    using Fields = lull::Fields<Bus>;
};

/* Lists. */

struct Forgetful {
    Member<Bus> listed, forgotten;
    // expected-error@+1 {{the layout of 'Forgetful' leaves out 'forgotten'}}
    using Fields = lull::Fields<Forgetful, &Forgetful::listed>;
};

struct Base {
    lull::Weak<Bus> weak;
    using Fields = lull::Fields<Base, &Base::weak>;
};

struct WithoutBase : Base {
    using Fields = lull::Fields<WithoutBase>; // expected-error {{'weak'}}
};

struct WithNested : Base {
    Base inner;
    using Fields = Base::Fields::And<WithNested>; // expected-error {{'inner.weak'}}
};

struct Fussy {
    Member<Bus> bus;
    ~Fussy();
};

template <class T> struct Box {
    T content;
    // expected-error@+4 {{'Box<lull::Member<Bus>>' leaves out 'content'}}
    // expected-error@+3 {{'Box<std::optional<lull::Member<Bus>>>'}}
    // expected-error@+2 {{'Box<std::variant<int, Fussy>>'}}
    // expected-error@+1 {{'Box<Base[2]>'}}
    using Fields = lull::Fields<Box>;
};
Box<Member<Bus>> box;
Box<std::optional<Member<Bus>>> optional;
Box<std::variant<int, Fussy>> variant;
Box<Base[2]> array;
Box<Bus *> raw;
Box<lull::Root<Bus>> root;

struct Complete : Base {
    Member<Bus> more[2];
    struct {
        Member<Bus> anonymous;
    };
    using Fields = Base::Fields::And<Complete, &Complete::more, &Complete::anonymous>;
};

/* Unscanned memory. */

struct Containers {
    std::vector<Member<Bus>> vector;            // expected-error {{Lull does not scan}}
    std::map<int, lull::Weak<Bus>> map;         // expected-error {{not scan}}
    std::list<Base> list;                       // expected-error {{not scan}}
    std::vector<std::vector<Fussy>> nested;     // expected-error {{not scan}}
    std::optional<std::vector<Complete>> maybe; // expected-error {{not scan}}

    std::vector<lull::Root<Bus>> roots;
    std::vector<std::function<void(Base)>> callbacks;
    std::array<Member<Bus>, 2> array;
    LULL_UNCHECKED std::vector<lull::Weak<Base>> excused;
    using Fields = lull::DerivedFields;
};

template <class T> struct Stack {
    T *items = new T[8]; // expected-error {{not scan}}
};

struct Pooled : Base {
    static void *operator new(size_t size);
};

void allocate(Containers &all, Member<Bus> member, Bus *bus, void *place)
{
    std::vector<Member<Base>> local;           // expected-error {{not scan}}
    std::list<Member<Bus>>().clear();          // expected-error {{not scan}}
    delete new Base;                           // expected-error {{the references of 'Base'}}
    delete new (std::nothrow) Base;            // expected-error {{not scan}}
    new (lull_alloc_data(64)) Base;            // expected-error {{not scan}}
    auto unique = std::make_unique<Base>();    // expected-error {{'std::make_unique' puts}}
    auto shared = std::make_shared<Base>();    // expected-error {{'std::make_shared' puts}}
    std::function<void()> later = [member] {}; // expected-error {{not scan}}
    Stack<Member<Bus>> stack;
    if (!bus)
        throw Base(); // expected-error {{not scan}}

    all.vector.push_back(bus);
    all.excused.emplace_back();
    all.roots.push_back(bus);
    std::sort(all.array.begin(), all.array.end());
    std::function<void()> now = [&member] { member = nullptr; };
    std::make_shared<lull::Root<Bus>>(bus);
    new (place) Base;
    new Pooled;
    static Base in_static;
    Stack<int> numbers;
    lull::make<Containers>();
}

struct [[gnu::packed]] Packed {
    char tag;
    Bus *bus; // expected-error {{hidden}}
};

/* Destructors. */

struct Strict {
    static constexpr bool strict_destructor = true;
    using Fields = lull::DerivedFields;
};

template <class Pointer> void leave(const Pointer &bus)
{
    bus->users--; // expected-error 2 {{destructor follows}}
}

struct Part {
    Member<Bus> inner;
    ~Part()
    {
        inner->users--; // expected-error {{'inner'}}
    }
};

struct Attached {
    Member<Bus> inherited;
    virtual void stop()
    {
    }
    ~Attached()
    {
        inherited->reset(); // expected-error {{'inherited'}}
        stop();
    }
};

struct Device : Strict, Attached {
    Member<Bus> bus, spares[2];
    lull::Weak<Bus> last;
    std::array<Member<Bus>, 2> array;
    Bus *raw;
    Bus &reference;
    Part part;
    Device();
    ~Device();

    Bus *spare() const
    {
        return spares[0];
    }
    void stop() override
    {
        raw->users = 0; // expected-error {{'raw'}}
    }
};

void unseen(Bus &);

Device::~Device()
{
    bus->users--;            // expected-error {{destructor follows 'bus'}}
    (*bus).reset();          // expected-error {{'bus'}}
    last.get()->users--;     // expected-error {{'last'}}
    array[1]->users--;       // expected-error {{'array'}}
    reference.users--;       // expected-error {{'reference'}}
    spare()->users--;        // expected-error {{'spares'}}
    unseen(*bus);            // expected-error {{'bus'}}
    Bus copy = *bus;         // expected-error {{'bus'}}
    std::move(raw)->reset(); // expected-error {{'raw'}}
    Member<Bus> local = bus;
    local->users = copy.users; // expected-error {{'bus'}}
    for (Bus *each : spares)
        each->users--; // expected-error {{'spares'}}
    std::for_each(array.begin(), array.end(), [](auto &each) {
        each->users--; // expected-error {{'array'}}
    });
    [this] { last->users--; }(); // expected-error {{'last'}}
    auto &[first, second] = spares;
    second->users--; // expected-error {{'spares'}}
    leave(bus);
    leave(last.get());
    stop();
}

struct Careful : Strict {
    Member<Bus> bus;
    lull::Root<Bus> rooted;
    LULL_UNCHECKED Member<Bus> permanent;
    std::string name;
    std::unique_ptr<int> owned;
    std::vector<lull::Root<Bus>> roots;
    volatile int *registers;
    ~Careful()
    {
        if (bus && bus != permanent)
            *registers = *owned + name[0];
        rooted->users--;
        permanent->reset();
        for (auto &each : roots)
            each->reset();
        bus = nullptr;
    }
};

struct Lenient {
    Member<Bus> bus;
    using Fields = lull::Fields<Lenient, &Lenient::bus>;
    ~Lenient()
    {
        bus->users--;
    }
};
