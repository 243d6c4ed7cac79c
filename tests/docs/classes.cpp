// The C++ sample in integrating.md.
#include <lull.hpp>

#include "integrating/c-1.inc"

int main()
{
    alignas(16) static char ram[64 << 10];
    if (lull_init(ram, sizeof ram, nullptr) != LULL_OK)
        return 1;
#include "integrating/c-2.inc"
    lull_collect();
    return !lull_base(node->children[0]) || node->children[1];
}
