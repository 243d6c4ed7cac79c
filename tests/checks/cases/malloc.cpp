/* With Lull as malloc, a container is scanned, as long as its holder's layout leads to it. */
#define LULL_MALLOC_IS_SCANNED
#include <lull.hpp>
#include <vector>

struct Derived {
    std::vector<lull::Member<Derived>> children;
    using Fields = lull::DerivedFields;
};

struct Listed {
    std::vector<lull::Member<Listed>> children;
    using Fields = lull::Fields<Listed>; // expected-error {{leaves out 'children'}}
};

Derived *derived = new Derived;

struct [[gnu::packed]] Packed {
    char tag;
    int *number = new int; // expected-error {{hidden}}
};
