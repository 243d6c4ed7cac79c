/* Members and marked fields that a hand-written layout leaves out. */
#ifndef PLUGIN_CHECKS_OMISSIONS_HPP
#define PLUGIN_CHECKS_OMISSIONS_HPP

#include "survey.hpp"

namespace checks
{
class Omissions
{
  public:
    Omissions(const Survey &survey, Reporter &report)
        : survey(survey), shapes(survey.shapes), report(report)
    {
    }

    void check()
    {
        for (const Contents::Statement &each : survey.contents.statements) {
            const InitListExpr *layout = list_of(each.stmt, "lull_type");
            const bool is_final = each.variable && each.variable->getType().isConstQualified();
            if (layout && !each.unchecked && (is_final || !survey.fills_in_layouts))
                check_table(layout);
        }
        for (const CXXRecordDecl *record : survey.classes)
            check_list(record);
    }

  private:
    const Survey &survey;
    Shapes &shapes;
    Reporter &report;

    Shape marked_in(QualType type)
    {
        Shape leaves = record_of(type) ? leaves_of(shapes.of(type)) : Shape{};
        llvm::erase_if(leaves, [](const Slot &leaf) {
            return !leaf.marked || leaf.path.empty() || has_mark(leaf.path, UNCHECKED);
        });
        return leaves;
    }

    Reporter &complain(SourceLocation where, QualType type, const Slot &leaf)
    {
        ArrayRef<const FieldDecl *> path = leaf.path;
        const auto *start = llvm::find_if(
            path, [&](const FieldDecl *field) { return field->getParent() == record_of(type); });
        if (start != path.end())
            path = {start, path.end()};
        return report
            .error(where, "the layout of " + report.quote(type) + " leaves out '" + name_of(path) +
                              "', which would be left pointing to a freed object")
            .note(innermost(leaf.path)->getLocation(), "declared here");
    }

    /* False if it is no constant. */
    bool read_number(const InitListExpr *list, StringRef member, uint64_t &number) const
    {
        const Expr *value = member_in(list, member);
        Expr::EvalResult result;
        if (!value || !value->EvaluateAsInt(result, shapes.context))
            return false;
        number = result.Val.getInt().getZExtValue();
        return true;
    }

    static const InitListExpr *constant_named_by(const Expr *expr)
    {
        if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expr->IgnoreParenCasts()))
            return dyn_cast<InitListExpr>(literal->getInitializer()->IgnoreImplicit());
        const auto *variable = named_by<VarDecl>(expr);
        if (!variable || !variable->getType().isConstant(variable->getASTContext()))
            return nullptr;
        const Expr *value = variable->getAnyInitializer();
        return value ? dyn_cast<InitListExpr>(value->IgnoreImplicit()) : nullptr;
    }

    /* The layout, this one or an element's, that leaves out the word at `offset`. What cannot be
     * read here is trusted. */
    const InitListExpr *omitter(const InitListExpr *layout, uint64_t offset, unsigned depth) const
    {
        uint64_t entries;
        if (!read_number(layout, "field_count", entries) || depth > 8)
            return nullptr;
        if (!entries)
            return layout;
        const InitListExpr *table = constant_named_by(member_in(layout, "fields"));
        if (!table || entries > table->getNumInits())
            return nullptr;
        const InitListExpr *culprit = layout;
        for (const Expr *each : table->inits().take_front(entries)) {
            const InitListExpr *entry = list_of(each, "lull_field");
            uint64_t start, count, stride;
            if (!entry || !read_number(entry, "offset", start) ||
                !read_number(entry, "count", count) || !read_number(entry, "stride", stride))
                return nullptr;
            const VarDecl *kind = named_by<VarDecl>(member_in(entry, "kind"));
            if (name_of(kind) == "lull_custom_kind") /* it is given the whole holder */
                return nullptr;
            if (offset < start || name_of(kind) == "lull_trailing_data_kind")
                continue;
            if (!is_named(kind, {"lull_nested_kind", "lull_trailing_kind"})) {
                const bool is_run = !kind || name_of(kind) == "lull_ambiguous_kind";
                if (offset - start < (is_run ? count : 1) * shapes.word)
                    return nullptr;
                continue;
            }
            const auto *detail = dyn_cast<InitListExpr>(member_in(entry, "detail"));
            const InitListExpr *element =
                detail && detail->getNumInits() ? constant_named_by(detail->getInit(0)) : nullptr;
            if (!list_of(element, "lull_type") || !read_number(element, "size", stride)) {
                element = nullptr;
                stride = stride_of(entry, count, stride);
            }
            if (stride && (!count || offset - start < count * stride)) {
                culprit =
                    element ? omitter(element, (offset - start) % stride, depth + 1) : nullptr;
                if (!culprit)
                    return nullptr;
            }
        }
        return culprit;
    }

    /* An entry has only the low bits of its element's size, and the member has the rest. */
    uint64_t stride_of(const InitListExpr *entry, uint64_t count, uint64_t low_bits) const
    {
        const FieldDecl *field = Survey::field_in_offsetof(member_in(entry, "offset"));
        const uint64_t whole = field && count ? shapes.size_of(field->getType()) / count : 0;
        return whole && whole % 4096 == low_bits ? whole : low_bits ? low_bits : 4096;
    }

    void check_table(const InitListExpr *layout)
    {
        if (survey.is_derived(layout))
            return;
        for (const Slot &leaf : marked_in(described_by(layout)))
            for (uint64_t word : {uint64_t{0}, leaf.count - 1}) {
                const InitListExpr *culprit = omitter(layout, leaf.offset + word * shapes.word, 0);
                if (!culprit || survey.is_derived(culprit))
                    continue;
                const QualType type = described_by(culprit);
                complain(member_in(culprit, "size")->getBeginLoc(),
                         type.isNull() ? described_by(layout) : type, leaf);
            }
    }

    /* lull::make refuses a class that only inherits its list. */
    void check_list(const CXXRecordDecl *record)
    {
        const std::vector<TemplateArgument> arguments = arguments_of(Survey::fields_of(record));
        if (arguments.empty() || record_of(type_in(arguments.front())) != record)
            return;
        std::set<const Decl *> listed;
        for (const TemplateArgument &argument : arguments)
            if (argument.getKind() == TemplateArgument::Declaration) {
                const auto *indirect = dyn_cast<IndirectFieldDecl>(argument.getAsDecl());
                listed.insert(indirect ? indirect->getAnonField() : argument.getAsDecl());
            }
        const SourceLocation where = member_named(record, "Fields")->getLocation();
        for (const Slot &leaf : marked_in(type_of(record))) {
            const auto top = llvm::find_if(
                leaf.path, [](const FieldDecl *field) { return field->getIdentifier(); });
            if (top == leaf.path.end() || !listed.count(*top))
                complain(where, type_of(record), leaf)
                    .note(where, "lull::DerivedFields finds every field, wherever it lies");
        }
    }
};
} // namespace checks

#endif
