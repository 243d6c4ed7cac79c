/* Pointers that packing may put where no scan looks. Hardware has many that never point into the
 * heap, so an error needs a sign that this one does. */
#ifndef PLUGIN_CHECKS_PACKED_HPP
#define PLUGIN_CHECKS_PACKED_HPP

#include "survey.hpp"

namespace checks
{
class Packed
{
  public:
    Packed(const Survey &survey, Reporter &report)
        : survey(survey), shapes(survey.shapes), report(report)
    {
    }

    /* Those in derived layouts have had their error. */
    void check(const Deriver &deriver)
    {
        for (const auto &[layout, derived] : deriver.derived)
            for (const Table::Fault &fault : derived.faults)
                if (!fault.path.empty())
                    reported.insert(innermost(fault.path));
        for (const Contents::Declaration &each : survey.contents.declarations) {
            const auto *record = dyn_cast<RecordDecl>(each.decl);
            if (record && !each.unchecked && record_of(type_of(record)) == record)
                for (const Slot &leaf : leaves_of(shapes.of(type_of(record))))
                    check_leaf(record, leaf);
        }
        for (const auto &[field, store] : doubts)
            if (reported.insert(field).second)
                advise(report.warning(store->getExprLoc(),
                                      "'" + field->getNameAsString() +
                                          "' is in a packed struct, where it keeps nothing alive"),
                       field);
    }

  private:
    const Survey &survey;
    Shapes &shapes;
    Reporter &report;
    std::set<const FieldDecl *> reported;
    std::vector<std::pair<const FieldDecl *, const Expr *>> doubts;

    static void advise(Reporter &message, const FieldDecl *field)
    {
        message.note(field->getLocation(),
                     "align both it and its struct to a pointer, or mark it LULL_UNTRACED if it "
                     "need keep nothing alive");
    }

    void check_leaf(const RecordDecl *record, const Slot &leaf)
    {
        const bool misplaced = leaf.offset % shapes.word;
        if (leaf.path.empty() || (!misplaced && shapes.is_aligned(type_of(record))) ||
            (leaf.kind == Slot::Ambiguous && !leaf.marked) || has_mark(leaf.path, UNCHECKED))
            return;
        const FieldDecl *field = innermost(leaf.path);
        if (survey.is_kept(field))
            return;
        /* The heap aligns what the compiler need not. */
        const bool in_object = survey.is_collected(record);
        if (in_object && !misplaced && shapes.size_of(type_of(record)) % shapes.word == 0)
            return;
        if (leaf.marked || survey.is_listed(field) || survey.leads_to_heap(field, leaf.type) ||
            (in_object && misplaced && !survey.is_given_only_outside(field))) {
            if (reported.insert(field).second)
                advise(report.error(field->getLocation(),
                                    "'" + name_of(leaf.path) + "' is a pointer hidden in the " +
                                        "packed " + report.quote(type_of(record)) +
                                        ": Lull reads only aligned words"),
                       field);
        } else if (const Expr *store = survey.unknown_store_into(field)) {
            doubts.emplace_back(field, store);
        }
    }
};
} // namespace checks

#endif
