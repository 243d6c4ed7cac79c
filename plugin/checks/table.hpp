/* The table of fields that a shape needs. */
#ifndef PLUGIN_CHECKS_TABLE_HPP
#define PLUGIN_CHECKS_TABLE_HPP

#include "shape.hpp"

namespace checks
{
/* As struct lull_field, with the members of its element's struct lull_type. */
struct Entry {
    StringRef kind; /* the name of its lull_field_kind; empty for pointers */
    std::string name;
    uint64_t offset, count, stride = 0;
    QualType element = {};
    std::vector<Entry> entries = {};
};

class Table
{
  public:
    struct Fault {
        Path path;
        const char *why;
    };
    std::vector<Entry> entries;
    std::vector<Fault> faults;

    Table(Shapes &shapes, QualType type) : word(shapes.word)
    {
        const Shape shape = shapes.of(type);
        for (const Slot &leaf : leaves_of(shape))
            if (leaf.offset % word && leaf.kind == Slot::Ambiguous && is_flexible(leaf, shapes))
                faults.push_back(
                    {leaf.path, "is a flexible array of bytes that may hold pointers"});
            else if (leaf.offset % word || shapes.size_of(type) % word)
                faults.push_back({leaf.path, "is a pointer hidden in a packed struct"});
        entries = entries_for(shape, 0);
    }

  private:
    static constexpr StringRef AMBIGUOUS = "lull_ambiguous_kind";

    /* The limits of struct lull_field and of LULL_MAX_NESTING. */
    static constexpr uint64_t MOST_COUNT = (1 << 20) - 1, MOST_STRIDE = 4095, DEEPEST = 3;

    /* A short array is spelt out, as plain pointers near the start are the quickest to mark. */
    static constexpr uint64_t QUICK_WORDS = 28, QUICK_ENTRIES = 8, MOST_ENTRIES = 4096;

    const uint64_t word;

    static bool is_flexible(const Slot &leaf, const Shapes &shapes)
    {
        return !leaf.path.empty() && !shapes.size_of(leaf.path.back()->getType());
    }

    std::vector<Entry> entries_for(const Shape &shape, uint64_t depth)
    {
        std::vector<Entry> table, trailing;
        std::map<uint64_t, Entry> ambiguous;
        for (const Slot &slot : shape) {
            if (slot.repeated || (slot.flexible && depth))
                continue;
            const std::string name = name_of(slot.path);
            if (slot.overlaid)
                check_overlaid(slot);
            if (slot.flexible) {
                trailing = {trailing_entry(slot)};
            } else if (slot.overlaid || slot.kind == Slot::Ambiguous) {
                uint64_t count = slot.count * (slot.kind == Slot::Array ? slot.stride / word : 1);
                Entry &run = ambiguous.insert({slot.offset, {AMBIGUOUS, name, slot.offset, 0}})
                                 .first->second;
                run.count = std::max(run.count, count);
            } else if (slot.kind == Slot::Array) {
                add_array(table, slot, depth);
            } else {
                table.push_back(slot.kind == Slot::Weak
                                    ? Entry{"lull_weak_kind", name, slot.offset, 0}
                                    : Entry{"", name, slot.offset, 1});
            }
        }
        uint64_t done = 0;
        for (auto [offset, run] : ambiguous) { /* those of a union overlap */
            const uint64_t end = std::max(done, offset + run.count * word);
            run.offset = std::max(done, offset);
            run.count = (end - run.offset) / word;
            add_run(table, run, word);
            done = end;
        }
        table.insert(table.end(), trailing.begin(), trailing.end());
        return table;
    }

    void check_overlaid(const Slot &slot)
    {
        for (const Slot &leaf : leaves_of({slot}))
            if (leaf.kind == Slot::Weak)
                faults.push_back({leaf.path, "is weak, and shares a union with something else"});
            else if (slot.flexible)
                faults.push_back(
                    {slot.path, "is a flexible array of pointers that overlaps another member"});
    }

    static void add_run(std::vector<Entry> &table, Entry run, uint64_t stride)
    {
        for (uint64_t left = run.count; left; left -= run.count) {
            run.count = std::min(left, MOST_COUNT);
            table.push_back(run);
            run.offset += run.count * stride;
        }
    }

    /* Whether these entries cover all of an element, with words of one kind. */
    bool is_run(const std::vector<Entry> &inner, uint64_t stride) const
    {
        uint64_t words = 0;
        for (const Entry &entry : inner)
            words += entry.kind == inner.front().kind ? entry.count : 0;
        return words * word == stride &&
               (inner.front().kind.empty() || inner.front().kind == AMBIGUOUS);
    }

    void add_array(std::vector<Entry> &table, const Slot &slot, uint64_t depth)
    {
        const std::string name = name_of(slot.path);
        const std::vector<Entry> inner = entries_for(slot.element, std::min(depth + 1, DEEPEST));
        const uint64_t bytes = slot.count * slot.stride, spelt = slot.count * inner.size();
        if (is_run(inner, slot.stride))
            return add_run(table, {inner.front().kind, name, slot.offset, bytes / word}, word);
        const bool quick =
            !depth && spelt <= QUICK_ENTRIES && slot.offset + bytes <= QUICK_WORDS * word;
        if (!quick && depth < DEEPEST)
            return add_run(
                table,
                {"lull_nested_kind", name, slot.offset, slot.count, slot.stride, slot.type, inner},
                slot.stride);
        if (spelt > MOST_ENTRIES)
            return faults.push_back({slot.path, "is a long array that is nested too deeply"});
        for (uint64_t index = 0; index < slot.count; index++)
            for (Entry entry : inner) {
                entry.name = name + "[" + std::to_string(index) + "]" +
                             (entry.name.empty() ? "" : ".") + entry.name;
                entry.offset += slot.offset + index * slot.stride;
                table.push_back(entry);
            }
    }

    Entry trailing_entry(const Slot &slot)
    {
        Entry entry{"lull_trailing_kind", name_of(slot.path), slot.offset, 0, slot.stride};
        entry.entries = entries_for(slot.element, 1);
        if (entry.entries.empty() && slot.stride <= MOST_STRIDE)
            entry.kind = "lull_trailing_data_kind";
        else if (slot.stride != word || !entry.entries.front().kind.empty())
            entry.element = slot.type;
        return entry;
    }
};
} // namespace checks

#endif
