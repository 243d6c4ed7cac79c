/* Reading clang's tree: Lull's names and marks, the walk, and messages. */
#ifndef PLUGIN_CHECKS_SYNTAX_HPP
#define PLUGIN_CHECKS_SYNTAX_HPP

#include "precompiled.hpp"

namespace checks
{
using namespace clang;

inline StringRef name_of(const NamedDecl *decl)
{
    return decl && decl->getIdentifier() ? decl->getName() : "";
}

inline bool is_named(const NamedDecl *decl, std::initializer_list<StringRef> names)
{
    return llvm::is_contained(names, name_of(decl));
}

inline bool is_in_lull(const Decl *decl)
{
    for (const DeclContext *around = decl->getDeclContext(); around; around = around->getParent())
        if (around->isNamespace() && around->getParent()->getRedeclContext()->isTranslationUnit())
            return name_of(cast<NamespaceDecl>(around)) == "lull";
    return false;
}

inline bool is_lull_class(const RecordDecl *record, std::initializer_list<StringRef> names)
{
    return is_named(record, names) && is_in_lull(record);
}

/* LULL_WEAK_PTR, or lull::Weak. */
inline bool is_weak(const RecordDecl *record)
{
    return record && (is_lull_class(record, {"Weak"}) ||
                      (!record->field_empty() && name_of(*record->field_begin()) == "lull_target"));
}

inline bool is_system(const Decl *decl)
{
    return decl->getASTContext().getSourceManager().isInSystemHeader(decl->getLocation());
}

/* The struct that `type` is, or is an array of, if it has a layout. */
inline const RecordDecl *record_of(QualType type)
{
    if (type.isNull())
        return nullptr;
    const RecordDecl *record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
    record = record ? record->getDefinition() : nullptr;
    return record && !record->isInvalidDecl() && !record->isDependentType() ? record : nullptr;
}

inline QualType type_of(const RecordDecl *record)
{
    return record->getASTContext().getRecordType(record);
}

inline std::vector<const CXXRecordDecl *> bases_of(const RecordDecl *record)
{
    std::vector<const CXXRecordDecl *> bases;
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
        for (const CXXBaseSpecifier &base : derived->bases())
            bases.push_back(base.getType()->getAsCXXRecordDecl());
    return bases;
}

/* A template's arguments, with packs opened. */
inline std::vector<TemplateArgument> arguments_of(const RecordDecl *record)
{
    std::vector<TemplateArgument> all;
    if (const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record))
        for (const TemplateArgument &argument : instance->getTemplateArgs().asArray()) {
            if (argument.getKind() == TemplateArgument::Pack)
                all.insert(all.end(), argument.pack_begin(), argument.pack_end());
            else
                all.push_back(argument);
        }
    return all;
}

inline QualType type_in(const TemplateArgument &argument)
{
    return argument.getKind() == TemplateArgument::Type ? argument.getAsType() : QualType();
}

/* A class's own member of that name, or else the first that it inherits. */
inline const NamedDecl *member_named(const RecordDecl *record, StringRef name)
{
    for (const NamedDecl *found : record->lookup(&record->getASTContext().Idents.get(name)))
        return found;
    for (const CXXRecordDecl *base : bases_of(record))
        if (const NamedDecl *found = member_named(base, name))
            return found;
    return nullptr;
}

/* The marks of <lull/type.h>. A typedef passes its own on. */
constexpr const char *TRACED = "lull_traced", *UNTRACED = "lull_untraced",
                     *UNCHECKED = "lull_unchecked";

inline bool has_mark(const Decl *decl, StringRef mark)
{
    for (const auto *attribute : decl->specific_attrs<SwiftAttrAttr>())
        if (attribute->getAttribute() == mark)
            return true;
    QualType type;
    if (const auto *alias = dyn_cast<TypedefNameDecl>(decl))
        type = alias->getUnderlyingType();
    else if (const auto *value = dyn_cast<ValueDecl>(decl))
        type = value->getType();
    while (!type.isNull()) {
        if (const auto *alias = type->getAs<TypedefType>())
            return has_mark(alias->getDecl(), mark);
        const ArrayType *array = type->getAsArrayTypeUnsafe();
        type = array ? array->getElementType() : QualType();
    }
    return false;
}

/* What an expression names, behind any casts and `&`. */
template <class Kind> const Kind *named_by(const Expr *expr)
{
    expr = expr ? expr->IgnoreParenCasts() : nullptr;
    if (const auto *unary = dyn_cast_or_null<UnaryOperator>(expr))
        return unary->getOpcode() == UO_AddrOf ? named_by<Kind>(unary->getSubExpr()) : nullptr;
    const auto *reference = dyn_cast_or_null<DeclRefExpr>(expr);
    return reference ? dyn_cast<Kind>(reference->getDecl()) : nullptr;
}

inline const FunctionDecl *callee_of(const Stmt *stmt)
{
    if (const auto *call = dyn_cast<CallExpr>(stmt))
        return call->getDirectCallee();
    const auto *construction = dyn_cast<CXXConstructExpr>(stmt);
    return construction ? construction->getConstructor() : nullptr;
}

/* The arguments that go to parameters, so without the object of a member operator. */
inline ArrayRef<const Expr *> parameters_given(const Stmt *stmt)
{
    if (const auto *construction = dyn_cast<CXXConstructExpr>(stmt))
        return {construction->getArgs(), construction->getNumArgs()};
    const auto *call = cast<CallExpr>(stmt);
    ArrayRef<const Expr *> all(call->getArgs(), call->getNumArgs());
    return all.drop_front(isa<CXXOperatorCallExpr>(call) &&
                          isa_and_nonnull<CXXMethodDecl>(call->getDirectCallee()));
}

/* `stmt`, if it is the initialiser of such a struct. */
inline const InitListExpr *list_of(const Stmt *stmt, StringRef name)
{
    const auto *list = dyn_cast_or_null<InitListExpr>(stmt);
    return list && !list->getType().isNull() && !list->isTransparent() &&
                   name_of(list->getType()->getAsRecordDecl()) == name
               ? list
               : nullptr;
}

inline unsigned index_of(QualType record, StringRef member)
{
    for (const FieldDecl *field : record_of(record)->fields())
        if (name_of(field) == member)
            return field->getFieldIndex();
    return UINT_MAX;
}

inline const Expr *member_in(const InitListExpr *list, StringRef member)
{
    unsigned index = index_of(list->getType(), member);
    return index < list->getNumInits() ? list->getInit(index) : nullptr;
}

/* All that lies in a declaration. Templates count only as their instances. */
class Contents
{
  public:
    struct Statement {
        Stmt *stmt;
        const FunctionDecl *function;
        VarDecl *variable; /* that it helps to initialise */
        bool unchecked;
    };
    struct Declaration {
        const Decl *decl;
        bool unchecked;
    };
    std::vector<Statement> statements;
    std::vector<Declaration> declarations;

    Contents(Decl *root, bool with_system) : with_system(with_system)
    {
        add(root, {});
    }

  private:
    bool with_system;
    std::set<const Decl *> seen;

    template <class Template> bool add_instances(Decl *decl, Statement around)
    {
        auto *pattern = dyn_cast<Template>(decl);
        if (pattern)
            for (Decl *instance : pattern->specializations())
                add(instance, around);
        return pattern;
    }

    void add(Decl *decl, Statement around)
    {
        if (!decl || decl->isInvalidDecl() || (!with_system && is_system(decl)) ||
            !seen.insert(decl).second)
            return;
        if (add_instances<ClassTemplateDecl>(decl, around) ||
            add_instances<FunctionTemplateDecl>(decl, around) ||
            add_instances<VarTemplateDecl>(decl, around))
            return;
        if (auto *befriended = dyn_cast<FriendDecl>(decl))
            return add(befriended->getFriendDecl(), around);
        if (decl->isTemplated() || isa<VarTemplatePartialSpecializationDecl>(decl))
            return;
        around.unchecked |= has_mark(decl, UNCHECKED);
        declarations.push_back({decl, around.unchecked});

        if (auto *function = dyn_cast<FunctionDecl>(decl)) {
            if (!function->doesThisDeclarationHaveABody())
                return;
            around.function = function;
            around.variable = nullptr;
            if (auto *constructor = dyn_cast<CXXConstructorDecl>(function))
                for (CXXCtorInitializer *initialiser : constructor->inits())
                    add(initialiser->getInit(), around);
            add(function->getBody(), around);
        } else if (auto *variable = dyn_cast<VarDecl>(decl)) {
            around.variable = variable;
            add(variable->getInit(), around);
        } else if (auto *field = dyn_cast<FieldDecl>(decl)) {
            add(field->getInClassInitializer(), around);
        } else if (auto *context = dyn_cast<DeclContext>(decl)) {
            for (Decl *inner : context->decls())
                add(inner, around);
        }
    }

    void add(Stmt *stmt, Statement around)
    {
        if (!stmt)
            return;
        around.stmt = stmt;
        statements.push_back(around);
        if (auto *group = dyn_cast<DeclStmt>(stmt)) {
            for (Decl *decl : group->decls())
                add(decl, around);
        } else if (auto *lambda = dyn_cast<LambdaExpr>(stmt)) {
            for (Expr *capture : lambda->capture_inits())
                add(capture, around);
            add(lambda->getLambdaClass(), around);
        } else {
            for (Stmt *child : stmt->children())
                add(child, around);
        }
    }
};

/* Says each thing once, at the user's own line rather than inside a macro of Lull's. */
class Reporter
{
  public:
    explicit Reporter(ASTContext &context) : context(context)
    {
    }

    Reporter &error(SourceLocation where, const std::string &text)
    {
        return begin(DiagnosticsEngine::Error, where, text);
    }

    Reporter &warning(SourceLocation where, const std::string &text)
    {
        return begin(DiagnosticsEngine::Warning, where, text);
    }

    Reporter &note(SourceLocation where, const std::string &text)
    {
        if (is_new)
            say(DiagnosticsEngine::Note, where, text);
        return *this;
    }

    std::string quote(QualType type) const
    {
        return "'" + type.getUnqualifiedType().getAsString(context.getPrintingPolicy()) + "'";
    }

  private:
    ASTContext &context;
    std::set<std::pair<SourceLocation, std::string>> said;
    bool is_new = false;

    Reporter &begin(DiagnosticsEngine::Level level, SourceLocation where, const std::string &text)
    {
        is_new = said.insert({context.getSourceManager().getFileLoc(where), text}).second;
        if (is_new)
            say(level, where, "lull: " + text);
        return *this;
    }

    void say(DiagnosticsEngine::Level level, SourceLocation where, const std::string &text)
    {
        DiagnosticsEngine &engine = context.getDiagnostics();
        engine.Report(context.getSourceManager().getFileLoc(where),
                      engine.getCustomDiagID(level, "%0"))
            << text;
    }
};
} // namespace checks

#endif
