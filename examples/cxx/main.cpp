/* Devices come and go on a bus. Each is powered down by its destructor once nothing uses it. */
#include <lull.hpp>
#include <stdio.h>

static unsigned powered_down;

struct Bus;

struct Device {
    lull::Member<Bus> bus; /* a cycle, which counted pointers would never free */
    unsigned number;
    using Fields = lull::Fields<Device, &Device::bus>;

    Device(Bus *parent, unsigned serial) : bus(parent), number(serial)
    {
    }
    ~Device()
    {
        powered_down++;
    }
};

struct Bus {
    static constexpr unsigned SLOTS = 4;
    lull::Member<Device> slots[SLOTS];
    lull::Weak<Device> first_seen;
    using Fields = lull::Fields<Bus, &Bus::slots, &Bus::first_seen>;
};

static bool plug_in(Bus *bus, unsigned number)
{
    Device *device = bus->slots[number % Bus::SLOTS] = lull::make<Device>(bus, number);
    if (number == 0)
        bus->first_seen = device;
    return device;
}

static void use_idle_time()
{
    lull_idle(nullptr, nullptr);
    lull_run_finalizers(nullptr, SIZE_MAX);
}

int main()
{
    constexpr unsigned DEVICES = 500;
    static void *ram[16 * 1024 / sizeof(void *)];
    lull_init(ram, sizeof ram, nullptr);

    lull::Root<Bus> bus = lull::make<Bus>();
    for (unsigned number = 0; number < DEVICES; number++) {
        if (!bus || !plug_in(bus, number)) {
            printf("failed: %s\n", lull_status_name(lull_take_error()));
            return 1;
        }
        use_idle_time();
    }
    lull_collect();
    use_idle_time();

    printf("%u devices plugged in, %u powered down; the first is %s\n", DEVICES, powered_down,
           bus->first_seen ? "still there" : "gone");
    return powered_down > DEVICES - Bus::SLOTS;
}
