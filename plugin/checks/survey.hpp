/* What one source file shows of its layouts, and of where its pointers point. */
#ifndef PLUGIN_CHECKS_SURVEY_HPP
#define PLUGIN_CHECKS_SURVEY_HPP

#include "derive.hpp"

namespace checks
{
enum class Memory {
    Unknown,
    Scanned,   /* collected too */
    Data,      /* collected, but never scanned */
    Unmanaged, /* neither */
};

class Survey
{
  public:
    struct Flow {
        const Decl *into; /* a variable, a field, or a function for its result */
        const Expr *value;
    };

    Shapes &shapes;
    const Contents contents;
    std::vector<const InitListExpr *> layouts;
    std::vector<const CXXRecordDecl *> classes; /* those with Fields */
    std::vector<Flow> flows;
    bool fills_in_layouts = false; /* at run time */

    Survey(Shapes &shapes, const Deriver &deriver)
        : shapes(shapes), contents(shapes.context.getTranslationUnitDecl(), false), deriver(deriver)
    {
        for (const auto &[layout, derived] : deriver.derived)
            add_described(derived.type);
        for (const Contents::Declaration &each : contents.declarations)
            read(each.decl);
        for (const Contents::Statement &each : contents.statements)
            read(each);
        spread(in_heap, true);
        spread(kept, false);
    }

    /* The lull::Fields or lull::DerivedFields that a class has or inherits. */
    static const RecordDecl *fields_of(const RecordDecl *record)
    {
        const auto *alias = dyn_cast_or_null<TypedefNameDecl>(member_named(record, "Fields"));
        const RecordDecl *fields = alias ? alias->getUnderlyingType()->getAsRecordDecl() : nullptr;
        return is_lull_class(fields, {"Fields", "DerivedFields"}) ? fields : nullptr;
    }

    /* What a call of this allocates. */
    Memory memory_from(const FunctionDecl *function) const
    {
        if (!function)
            return Memory::Unknown;
        if (is_named(function, {"lull_alloc", "lull_alloc_inline", "lull_heap_alloc", "lull_new",
                                "lull_new_array", "lull_heap_new", "lull_realloc", "GC_malloc",
                                "GC_realloc"}) ||
            (name_of(function) == "make" && is_in_lull(function)))
            return Memory::Scanned;
        if (is_named(function, {"lull_alloc_data", "lull_heap_alloc_data", "GC_malloc_atomic"}))
            return Memory::Data;
        if (is_named(function, {"lull_alloc_uncollectable_data", "lull_alloc_pages"}))
            return Memory::Unmanaged;
        if ((function->isExternC() &&
             is_named(function, {"malloc", "calloc", "realloc", "reallocarray", "aligned_alloc",
                                 "memalign", "strdup"})) ||
            is_named(function, {"__builtin_operator_new", "__libcpp_allocate"}) ||
            function->isReplaceableGlobalAllocationFunction())
            return shapes.is_malloc_scanned() ? Memory::Scanned : Memory::Unmanaged;
        return Memory::Unknown;
    }

    bool is_collected(const RecordDecl *record) const
    {
        return record && collected.count(record);
    }

    /* Whether what this field points to is rooted or pinned somewhere. */
    bool is_kept(const FieldDecl *field) const
    {
        return kept.count(field);
    }

    /* Whether a table lists it as a reference. */
    bool is_listed(const FieldDecl *field) const
    {
        return listed.count(field);
    }

    /* For a pointer that is neither marked nor listed: what it is given, or else its type. */
    bool leads_to_heap(const FieldDecl *field, QualType pointer) const
    {
        if (in_heap.count(field))
            return true;
        const bool likely =
            vectors.count(field) ||
            (!pointer.isNull() && is_collected(record_of(pointer->getPointeeType())));
        return likely && !is_given_only_outside(field);
    }

    bool is_given_only_outside(const FieldDecl *field) const
    {
        return !unknown_store_into(field) && llvm::any_of(flows, [&](const Flow &flow) {
            return flow.into == field && !is_null(flow.value);
        });
    }

    /* A value that goes there, and is not plainly outside the heap. */
    const Expr *unknown_store_into(const Decl *decl, unsigned depth = 0) const
    {
        for (const Flow &flow : flows)
            if (flow.into == decl && !is_outside(flow.value, depth))
                return flow.value;
        return nullptr;
    }

    /* Whether a vector or a callback traces elements of this type, wherever they lie. */
    bool is_element(const RecordDecl *record) const
    {
        return elements.count(record);
    }

    bool has_layout(const RecordDecl *record) const
    {
        return described.count(record);
    }

    bool is_derived(const InitListExpr *layout) const
    {
        return deriver.derived.count(layout);
    }

    static const FieldDecl *field_in_offsetof(const Stmt *stmt)
    {
        if (const auto *offset = dyn_cast_or_null<OffsetOfExpr>(stmt))
            for (unsigned i = offset->getNumComponents(); i--;)
                if (offset->getComponent(i).getKind() == OffsetOfNode::Field)
                    return offset->getComponent(i).getField();
        return stmt && !stmt->children().empty() ? field_in_offsetof(*stmt->child_begin())
                                                 : nullptr;
    }

  private:
    const Deriver &deriver;
    std::set<const RecordDecl *> collected, described, elements;
    std::set<const Decl *> in_heap, kept, listed, vectors;
    const Decl *last_slot = nullptr;

    /* The variable, field or function from which a value comes, or to which one goes. */
    static const Decl *holder_of(const Expr *expr)
    {
        expr = expr->IgnoreParenCasts();
        if (const auto *reference = dyn_cast<DeclRefExpr>(expr))
            return reference->getDecl()->getCanonicalDecl();
        if (const auto *member = dyn_cast<MemberExpr>(expr))
            return member->getMemberDecl();
        if (const auto *item = dyn_cast<ArraySubscriptExpr>(expr))
            return item->getBase()->IgnoreParenImpCasts()->getType()->isArrayType()
                       ? holder_of(item->getBase())
                       : nullptr;
        if (const auto *binary = dyn_cast<BinaryOperator>(expr))
            return binary->isAdditiveOp() || binary->isAssignmentOp() ? holder_of(binary->getLHS())
                                                                      : nullptr;
        const auto *made = dyn_cast<CXXNewExpr>(expr);
        const FunctionDecl *callee = made ? made->getOperatorNew() : callee_of(expr);
        if (const auto *call = dyn_cast<CXXMemberCallExpr>(expr))
            if (callee &&
                is_lull_class(call->getRecordDecl(), {"Member", "Weak", "Root", "Pointer"}))
                return holder_of(call->getImplicitObjectArgument());
        return callee ? callee->getCanonicalDecl() : nullptr;
    }

    bool is_null(const Expr *expr) const
    {
        return isa<ImplicitValueInitExpr>(expr) ||
               expr->IgnoreParenCasts()->isNullPointerConstant(shapes.context,
                                                               Expr::NPC_ValueDependentIsNotNull);
    }

    bool is_outside(const Expr *expr, unsigned depth) const
    {
        if (is_null(expr) || expr->isEvaluatable(shapes.context) ||
            memory_from(dyn_cast_or_null<FunctionDecl>(holder_of(expr))) == Memory::Unmanaged)
            return true;
        const auto *variable = dyn_cast_or_null<VarDecl>(holder_of(expr));
        if (!variable || variable->getType()->isArrayType())
            return variable;
        const auto *function = dyn_cast<FunctionDecl>(variable->getDeclContext());
        const bool is_open = isa<ParmVarDecl>(variable)
                                 ? !function || function->isExternallyVisible()
                                 : variable->isExternallyVisible();
        return !is_open && depth < 4 && !unknown_store_into(variable, depth + 1);
    }

    void add_described(QualType type)
    {
        collected.insert(record_of(type));
        described.insert(record_of(type));
    }

    void add_flow(const Decl *into, const Expr *value)
    {
        if (into && value && !value->isValueDependent() &&
            (value->getType()->isPointerType() || value->isGLValue()))
            flows.push_back({into->getCanonicalDecl(), value});
    }

    void spread(std::set<const Decl *> &holders, bool from_allocation) const
    {
        for (size_t before = SIZE_MAX; before != holders.size();) {
            before = holders.size();
            for (const Flow &flow : flows) {
                const Decl *from = holder_of(flow.value);
                const Memory memory = memory_from(dyn_cast_or_null<FunctionDecl>(from));
                if (holders.count(from) ||
                    (from_allocation && (memory == Memory::Scanned || memory == Memory::Data)))
                    holders.insert(flow.into);
            }
        }
    }

    void read(const Decl *decl)
    {
        if (const auto *record = dyn_cast<CXXRecordDecl>(decl)) {
            if (record_of(type_of(record)) == record && fields_of(record)) {
                classes.push_back(record);
                collected.insert(record);
            }
        } else if (const auto *variable = dyn_cast<VarDecl>(decl)) {
            read_variable(variable);
        } else if (const auto *field = dyn_cast<FieldDecl>(decl)) {
            add_flow(field, field->getInClassInitializer());
        } else if (const auto *constructor = dyn_cast<CXXConstructorDecl>(decl)) {
            for (const CXXCtorInitializer *initialiser : constructor->inits())
                if (initialiser->isWritten())
                    add_flow(initialiser->getAnyMember(), initialiser->getInit());
        }
    }

    /* LULL_STORE goes by way of two variables. */
    void read_variable(const VarDecl *variable)
    {
        const Expr *value = variable->getInit();
        const auto *address = value ? dyn_cast<UnaryOperator>(value->IgnoreParenCasts()) : nullptr;
        if (name_of(variable) == "lull_slot")
            last_slot = address ? holder_of(address->getSubExpr()) : nullptr;
        else
            add_flow(name_of(variable) == "lull_value" ? last_slot : variable, value);
    }

    void read(const Contents::Statement &each)
    {
        const Stmt *stmt = each.stmt;
        if (const auto *list = dyn_cast<InitListExpr>(stmt)) {
            read_list(list);
        } else if (const auto *result = dyn_cast<ReturnStmt>(stmt)) {
            add_flow(each.function, result->getRetValue());
        } else if (const auto *binary = dyn_cast<BinaryOperator>(stmt)) {
            if (binary->getOpcode() != BO_Assign)
                return;
            const Decl *into = holder_of(binary->getLHS());
            const auto *field = dyn_cast_or_null<FieldDecl>(into);
            fills_in_layouts |= field && name_of(field->getParent()) == "lull_type";
            add_flow(into, binary->getRHS());
        } else if (const auto *conversion = dyn_cast<CastExpr>(stmt)) {
            const Memory memory = memory_from(callee_of(conversion->IgnoreParenCasts()));
            if (memory == Memory::Scanned || memory == Memory::Data)
                collected.insert(record_of(conversion->getType()->getPointeeType()));
        } else if (const FunctionDecl *callee = callee_of(stmt)) {
            read_call(callee, parameters_given(stmt));
        }
    }

    void read_call(const FunctionDecl *callee, ArrayRef<const Expr *> arguments)
    {
        if (is_named(callee,
                     {"lull_root", "lull_root_in", "lull_unroot", "lull_pin", "lull_unpin"}))
            if (const Decl *holder = arguments.empty() ? nullptr : holder_of(arguments.back()))
                kept.insert(holder);
        const FunctionDecl *definition = callee->getDefinition();
        if (definition && !is_system(definition) && !is_in_lull(definition))
            for (auto [parameter, argument] : llvm::zip(definition->parameters(), arguments))
                add_flow(parameter, argument);
    }

    void read_list(const InitListExpr *list)
    {
        const RecordDecl *record = list->getType().isNull() || list->getType()->isArrayType()
                                       ? nullptr
                                       : record_of(list->getType());
        if (list_of(list, "lull_type")) {
            layouts.push_back(list);
            add_described(described_by(list));
        } else if (list_of(list, "lull_field")) {
            read_entry(list);
        } else if (record && record->isUnion() && list->getNumInits()) {
            add_flow(list->getInitializedFieldInUnion(), list->getInit(0));
        } else if (record) {
            size_t index = bases_of(record).size();
            for (const FieldDecl *field : record->fields())
                if (!(field->isBitField() && !field->getIdentifier()) &&
                    index < list->getNumInits())
                    add_flow(field, list->getInit(static_cast<unsigned>(index++)));
        }
    }

    void read_entry(const InitListExpr *entry)
    {
        const FieldDecl *field = field_in_offsetof(member_in(entry, "offset"));
        const VarDecl *kind = named_by<VarDecl>(member_in(entry, "kind"));
        if (!field || name_of(kind) == "lull_trailing_data_kind")
            return;
        if (is_named(kind, {"lull_vector_kind", "lull_custom_kind"}))
            elements.insert(record_of(field->getType()->getPointeeType()));
        if (name_of(kind) == "lull_vector_kind")
            vectors.insert(field);
        else if (name_of(kind) != "lull_custom_kind")
            listed.insert(field);
    }
};
} // namespace checks

#endif
