/* Library code from before the header, which must still be inlined after it. */
#include <algorithm>
#include <cstring>
#include <vector>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <lull.hpp>

int uses_templates(const std::vector<int> &values)
{
    return std::max(values.front(), *std::min_element(values.begin(), values.end()));
}

void is_fortified(void (*use)(char *), const char *from, size_t size)
{
    char buffer[16];
    std::memcpy(buffer, from, size);
    use(buffer);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) void uses_intrinsics(__m256i *sum)
{
    *sum = _mm256_add_epi32(sum[1], sum[2]);
}
#endif
