/* Puts a table in place of the undefined one that LULL_DERIVED names. So wherever this has not
 * happened, the program does not link. */
#ifndef PLUGIN_CHECKS_DERIVE_HPP
#define PLUGIN_CHECKS_DERIVE_HPP

#include "table.hpp"

namespace checks
{
/* The type of which a struct lull_type takes the size, if it says. */
inline QualType described_by(const InitListExpr *layout)
{
    const Expr *size = member_in(layout, "size");
    const auto *of = size ? dyn_cast<UnaryExprOrTypeTraitExpr>(size->IgnoreParenCasts()) : nullptr;
    return of && of->getKind() == UETT_SizeOf ? of->getTypeOfArgument() : QualType();
}

class Deriver
{
  public:
    struct Derived {
        QualType type;
        SourceLocation where;
        std::vector<Table::Fault> faults;
    };
    std::map<const InitListExpr *, Derived> derived;

    explicit Deriver(Shapes &shapes) : shapes(shapes), context(shapes.context)
    {
    }

    /* Comes before any code is made for `decl`. */
    void derive_in(Decl *decl)
    {
        const VarDecl *placeholder = global(PLACEHOLDER);
        if (!placeholder || !placeholder->isReferenced())
            return;
        for (const Contents::Statement &each : Contents(decl, true).statements) {
            const InitListExpr *layout = list_of(each.stmt, "lull_type");
            if (!layout || name_of(named_by<VarDecl>(member_in(layout, "fields"))) != PLACEHOLDER)
                continue;
            derive(cast<InitListExpr>(each.stmt));
            if (each.variable && each.variable->getEvaluatedStmt())
                each.variable->getEvaluatedStmt()->WasEvaluated = false;
        }
    }

    void report_faults(Reporter &report) const
    {
        for (const auto &[layout, each] : derived)
            for (const Table::Fault &fault : each.faults)
                report
                    .error(fault.path.empty() ? each.where : innermost(fault.path)->getLocation(),
                           "no layout can be derived for " + report.quote(each.type) + ": '" +
                               name_of(fault.path) + "' " + fault.why)
                    .note(each.where, "if it never points to a collected object, mark it "
                                      "LULL_UNTRACED for this layout");
    }

  private:
    static constexpr StringRef PLACEHOLDER = "lull_derived_layouts_need_clang_with_lull_plugin";

    Shapes &shapes;
    ASTContext &context;
    QualType layout_type;
    SourceLocation where;

    VarDecl *global(StringRef name) const
    {
        for (NamedDecl *found : context.getTranslationUnitDecl()->lookup(&context.Idents.get(name)))
            if (auto *variable = dyn_cast<VarDecl>(found))
                return variable;
        return nullptr;
    }

    void derive(InitListExpr *layout)
    {
        const QualType type = described_by(layout);
        if (type.isNull() || type->isIncompleteType())
            return;
        layout_type = layout->getType().getUnqualifiedType();
        where = member_in(layout, "fields")->getExprLoc();
        const Table table(shapes, type);
        derived[layout] = {type, where, table.faults};
        if (!table.faults.empty())
            return;
        set_table(layout, table.entries);
        /* Only a flexible array of data can be in the table of a struct with an odd size. */
        if (!table.entries.empty())
            set_number(layout, "size",
                       llvm::alignTo(std::max(shapes.size_of(type), shapes.word), shapes.word));
    }

    static QualType type_of_member(QualType record, StringRef member)
    {
        return std::next(record_of(record)->field_begin(), index_of(record, member))->getType();
    }

    InitListExpr *list(QualType type, ArrayRef<Expr *> members) const
    {
        auto *made = new (context) InitListExpr(context, where, members, where);
        made->setType(type);
        return made;
    }

    InitListExpr *zeroed(QualType type) const
    {
        std::vector<Expr *> members;
        for (const FieldDecl *field : record_of(type)->fields())
            members.push_back(new (context) ImplicitValueInitExpr(field->getType()));
        return list(type, members);
    }

    /* An object with static storage and no name. */
    Expr *literal(InitListExpr *value) const
    {
        const QualType type = value->getType();
        return new (context) CompoundLiteralExpr(where, context.getTrivialTypeSourceInfo(type),
                                                 type.withConst(), VK_LValue, value, true);
    }

    Expr *address_of(Expr *object) const
    {
        const QualType type = object->getType();
        if (type->isArrayType())
            return ImplicitCastExpr::Create(context, context.getArrayDecayedType(type),
                                            CK_ArrayToPointerDecay, object, nullptr, VK_PRValue,
                                            {});
        return UnaryOperator::Create(context, object, UO_AddrOf, context.getPointerType(type),
                                     VK_PRValue, OK_Ordinary, where, false, {});
    }

    static void set(InitListExpr *object, StringRef member, Expr *value)
    {
        object->setInit(index_of(object->getType(), member), value);
    }

    void set_number(InitListExpr *object, StringRef member, uint64_t value) const
    {
        const QualType type = type_of_member(object->getType(), member);
        set(object, member,
            IntegerLiteral::Create(context, {context.getIntWidth(type), value}, type, where));
    }

    void set_name(InitListExpr *object, const std::string &name) const
    {
        const QualType type =
            context.getStringLiteralArrayType(context.CharTy, static_cast<unsigned>(name.size()));
        set(object, "name",
            address_of(clang::StringLiteral::Create(context, name, {}, false, type, where)));
    }

    void set_table(InitListExpr *layout, const std::vector<Entry> &entries) const
    {
        const QualType pointer = type_of_member(layout_type, "fields");
        std::vector<Expr *> fields;
        fields.reserve(entries.size());
        for (const Entry &entry : entries)
            fields.push_back(field_for(entry, pointer->getPointeeType().getUnqualifiedType()));
        set_number(layout, "field_count", fields.size());
        if (fields.empty())
            return set(layout, "fields", new (context) ImplicitValueInitExpr(pointer));
        const QualType array = context.getConstantArrayType(pointer->getPointeeType(),
                                                            {64, fields.size()}, nullptr, {}, 0);
        set(layout, "fields", address_of(literal(list(array, fields))));
    }

    Expr *field_for(const Entry &entry, QualType type) const
    {
        InitListExpr *field = zeroed(type);
        set_name(field, entry.name.empty() ? "item" : entry.name);
        set_number(field, "offset", entry.offset);
        set_number(field, "count", entry.count);
        set_number(field, "stride", entry.stride % 4096);
        if (!entry.kind.empty()) {
            VarDecl *kind = global(entry.kind);
            set(field, "kind",
                address_of(new (context) DeclRefExpr(context, kind, false, kind->getType(),
                                                     VK_LValue, where)));
        }
        if (!entry.element.isNull()) {
            InitListExpr *element = zeroed(layout_type);
            set_name(element, entry.element.getAsString(context.getPrintingPolicy()));
            set_number(element, "size", entry.stride);
            set_table(element, entry.entries);
            const QualType choices = type_of_member(type, "detail");
            InitListExpr *detail = list(choices, {address_of(literal(element))});
            detail->setInitializedFieldInUnion(
                *std::next(record_of(choices)->field_begin(), index_of(choices, "element")));
            set(field, "detail", detail);
        }
        return field;
    }
};
} // namespace checks

#endif
