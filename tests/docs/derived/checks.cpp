// The C++ sample in checks.md.
#include <lull.hpp>

#include "checks/derived-layouts-2.inc"

#include "checks/derived-layouts-3.inc"

int main()
{
    alignas(16) static char ram[64 << 10];
    if (lull_init(ram, sizeof ram, nullptr) != LULL_OK)
        return 1;
    return !lull::make<Button>() || lull::DerivedFields::type<Button>()->field_count != 3;
}
