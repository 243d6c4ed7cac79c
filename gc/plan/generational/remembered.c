/* The remembered set of an old region, in a fixed number of words.
 *
 * At first they are a hash table of cards. When a card finds no place there, the same words become
 * a *coarse* map of the whole pool, with a bit for each stretch of cards. */
#include "cards.h"

enum {
    MOST_PROBES = 8,
    ENTRY_BITS = 32
};

static void clear_entries(const struct regions *all, uint32_t *entries)
{
    for (size_t i = 0; i < all->capacity; i++)
        ((volatile uint32_t *)entries)[i] = 0; /* volatile, or it becomes a call to memset */
}

/* The entry that has the card, or else an empty one for it, or else NULL. */
static uint32_t *entry_for(const struct regions *all, uint32_t *entries, size_t card)
{
    size_t place = (uint32_t)card * 0x9E3779B1U >> 16;
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        uint32_t *entry = &entries[(place + probe) & (all->capacity - 1)];
        if (!*entry || *entry == card + 1)
            return entry;
    }
    return NULL;
}

/* The cards of banks that were added later wrap round, and share bits with the first. */
static size_t coarse_bit(const struct regions *all, size_t card)
{
    return card >> all->coarse_shift & (all->capacity * ENTRY_BITS - 1);
}

/* Adds cards by their numbers in the sequence; false if they all lie beyond its end. */
static bool add_numbered(const struct regions *all, enum card_set set, size_t first, size_t count)
{
    bool any = false;
    for (struct zone *zone = all->zones; zone; zone = zone->next) {
        size_t from = max_of(first, zone->first_card);
        size_t to = min_of(first + count, zone->first_card + zone->span / CARD_GRANULES);
        if (from < to) {
            lull_cards_add(zone, set, card_start(zone, from - zone->first_card),
                           card_start(zone, to - zone->first_card));
            any = true;
        }
    }
    return any;
}

static void spill_bits(const struct regions *all, size_t first_bit, word bits, enum card_set set)
{
    size_t stretch = (size_t)1 << all->coarse_shift;
    for (; bits; bits &= bits - 1) {
        size_t first = (first_bit + lowest_bit(bits)) * stretch;
        while (add_numbered(all, set, first, stretch))
            first += all->capacity * ENTRY_BITS * stretch;
    }
}

void lull_remembered_spill(struct regions *all, struct region *region, enum card_set set)
{
    ASSERT_LOCKED();
    const uint32_t *entries = entries_of(all, region);
    for (size_t i = 0; region->entries && i < all->capacity; i++) {
        if (region->coarse)
            spill_bits(all, i * ENTRY_BITS, entries[i], set);
        else if (entries[i])
            add_numbered(all, set, entries[i] - 1, 1);
    }
    region->entries = 0;
    region->coarse = false;
}

/* Coarsening has no room to convert the table, so its cards become dirty and are refined again. */
void lull_remembered_add(struct regions *all, struct region *region, size_t card)
{
    ASSERT_LOCKED();
    uint32_t *entries = entries_of(all, region);
    if (!region->entries)
        clear_entries(all, entries);
    if (!region->coarse) {
        uint32_t *entry = entry_for(all, entries, card);
        if (entry) {
            if (!*entry)
                region->entries++;
            *entry = (uint32_t)card + 1;
            return;
        }
        lull_remembered_spill(all, region, DIRTY);
        clear_entries(all, entries);
        region->coarse = true;
        all->counters.coarsened++;
    }
    size_t bit = coarse_bit(all, card);
    if (!(entries[bit / ENTRY_BITS] >> bit % ENTRY_BITS & 1))
        region->entries++;
    entries[bit / ENTRY_BITS] |= (uint32_t)1 << bit % ENTRY_BITS;
}

size_t lull_remembered_cards(const struct regions *all, const struct region *region)
{
    return (size_t)region->entries << (region->coarse ? all->coarse_shift : 0);
}
