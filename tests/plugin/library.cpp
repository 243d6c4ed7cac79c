// C++ that the standard library's templates, exceptions and a coroutine's frame move pointers for.
#include <algorithm>
#include <coroutine>
#include <cstdio>
#include <deque>
#include <functional>
#include <lull.h>
#include <lull/config.h>
#include <new>
#include <utility>
#include <vector>

void *operator new(size_t size)
{
    return lull_alloc(size);
}

// Clang 14 takes a call of an empty one to be unreachable.
void operator delete(void *block) noexcept
{
    __asm__ volatile("" : : "r"(block));
}

namespace
{

constexpr size_t INTACT = 0x600d;

struct Turns {
    struct promise_type {
        Turns get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };
    std::coroutine_handle<> handle;
};

[[gnu::noinline]] size_t *take(std::vector<size_t *> &items, size_t index)
{
    size_t *item = items[index];
    items.erase(items.begin() + static_cast<long>(index));
    return item;
}

[[gnu::noinline]] void put_back(std::vector<size_t *> &items, size_t *item)
{
    items.push_back(item);
}

[[gnu::noinline]] Turns carry(std::vector<size_t *> &items)
{
    for (size_t i = 0;; i += 37) {
        size_t *carried = take(items, i % items.size());
        co_await std::suspend_always();
        put_back(items, carried);
    }
}

[[gnu::noinline]] void churn(std::deque<std::function<size_t *()>> &queue, size_t *item,
                             size_t turn)
{
    queue.emplace_back([item, padding = std::vector<char>(turn % 200)] { return item; });
    if (turn % 64 == 0)
        throw turn;
}

} // namespace

int main()
{
    static void *ram[1 << 16];
    lull_config config{};
    config.strict = true;
    config.cpu_share = 100;
    lull_init(ram, sizeof ram, &config);

    std::vector<size_t *> items(1000);
    std::generate(items.begin(), items.end(), [] { return new size_t(INTACT); });
    std::deque<std::function<size_t *()>> queue;
    const Turns turns = carry(items);
    for (size_t turn = 0; turn < 40000; turn++) {
        try {
            churn(queue, std::exchange(items[turn * 7 % items.size()], nullptr), turn);
        } catch (size_t) {
            std::reverse(queue.begin(), queue.end());
        }
        items[turn * 7 % items.size()] = queue.front()();
        queue.pop_front();
        std::rotate(items.begin(), items.begin() + 3, items.begin() + 10);
        turns.handle.resume();
    }
    const bool intact = std::all_of(items.begin(), items.end(), [](const size_t *item) {
        return lull_base(item) && *item == INTACT;
    });
    std::puts(intact ? "intact" : "damaged");
    return !intact;
}
