/* Members and marked fields in memory that Lull does not scan. */
#ifndef PLUGIN_CHECKS_UNSCANNED_HPP
#define PLUGIN_CHECKS_UNSCANNED_HPP

#include "survey.hpp"

namespace checks
{
class Unscanned
{
  public:
    Unscanned(const Survey &survey, Reporter &report)
        : survey(survey), shapes(survey.shapes), report(report)
    {
    }

    void check()
    {
        for (const Contents::Declaration &each : survey.contents.declarations)
            if (isa<FieldDecl>(each.decl) || isa<VarDecl>(each.decl))
                check_container(cast<ValueDecl>(each.decl), each.unchecked);
        for (const Contents::Statement &each : survey.contents.statements)
            if (is_named(callee_of(each.stmt),
                         {"lull_add_root_range", "lull_add_root_slots", "lull_add_provider"}))
                adding_roots.insert(each.function);
        for (const Contents::Statement &each : survey.contents.statements)
            if (const auto *expr = dyn_cast<Expr>(each.stmt))
                if (!each.unchecked && !adding_roots.count(each.function))
                    check_expression(expr);
    }

  private:
    const Survey &survey;
    Shapes &shapes;
    Reporter &report;
    std::set<const RecordDecl *> declared; /* containers, which need no second error when made */
    std::set<const FunctionDecl *> adding_roots;
    std::set<const FunctionDecl *> harmless;

    void complain(SourceLocation where, const std::string &what)
    {
        report.error(where, what + " in memory that Lull does not scan")
            .note(where, "keep them in a collected object, or use a counted root such as "
                         "lull::Root; LULL_UNCHECKED says that something else traces them");
    }

    bool is_container(QualType type)
    {
        return !shapes.is_malloc_scanned() && shapes.allocates_marks(type);
    }

    void check_container(const ValueDecl *decl, bool unchecked)
    {
        if (!is_container(decl->getType()))
            return;
        declared.insert(record_of(decl->getType()));
        if (!unchecked && !decl->isImplicit())
            complain(decl->getLocation(), report.quote(decl->getType()) + " keeps references");
    }

    void check_expression(const Expr *expr)
    {
        if (isa<CXXConstructExpr>(expr) && is_container(expr->getType())) {
            if (!declared.count(record_of(expr->getType())))
                complain(expr->getExprLoc(), report.quote(expr->getType()) + " keeps references");
        } else if (const QualType type = misplaced_by(expr); !type.isNull()) {
            if (!may_be_vector(expr, record_of(type)))
                complain(expr->getExprLoc(), "this puts the references of " + report.quote(type));
        } else if (const FunctionDecl *callee = callee_of(expr); misplaces(callee)) {
            complain(expr->getExprLoc(),
                     "'" + callee->getQualifiedNameAsString() + "' puts references");
        }
    }

    bool is_unscanned(const FunctionDecl *allocator) const
    {
        const Memory memory = survey.memory_from(allocator);
        return memory == Memory::Data || memory == Memory::Unmanaged;
    }

    /* The type with references for which this takes unscanned memory, if any. */
    QualType misplaced_by(const Stmt *stmt)
    {
        QualType type;
        if (const auto *made = dyn_cast<CXXNewExpr>(stmt)) {
            const bool placed =
                made->getNumPlacementArgs() &&
                is_unscanned(callee_of(made->getPlacementArg(0)->IgnoreParenCasts()));
            if (placed || is_unscanned(made->getOperatorNew()))
                type = made->getAllocatedType();
        } else if (const auto *thrown = dyn_cast<CXXThrowExpr>(stmt)) {
            if (thrown->getSubExpr() && !shapes.is_malloc_scanned())
                type = thrown->getSubExpr()->getType();
        } else if (const auto *conversion = dyn_cast<CastExpr>(stmt)) {
            if (conversion->getCastKind() == CK_BitCast &&
                is_unscanned(callee_of(conversion->IgnoreParenCasts())))
                type = conversion->getType()->getPointeeType();
        }
        return shapes.holds_marks(type) || is_container(type) ? type : QualType();
    }

    /* A vector's buffer is rightly unscanned. Its holder's table may be in another file. */
    bool may_be_vector(const Expr *expr, const RecordDecl *element) const
    {
        if (survey.is_element(element))
            return true;
        const auto *call = dyn_cast<CallExpr>(expr->IgnoreParenCasts());
        if (!call || (call->getNumArgs() == 1 &&
                      isa<UnaryExprOrTypeTraitExpr>(call->getArg(0)->IgnoreParenCasts())))
            return false;
        return llvm::any_of(survey.contents.declarations, [&](const Contents::Declaration &each) {
            const auto *field = dyn_cast<FieldDecl>(each.decl);
            return field && field->getParent() != element &&
                   record_of(field->getType()->getPointeeType()) == element &&
                   !survey.has_layout(field->getParent()) &&
                   llvm::any_of(field->getParent()->fields(), [](const FieldDecl *length) {
                       return length->getType()->isIntegerType();
                   });
        });
    }

    /* Whether a library's template, such as std::make_shared, does so for its caller. */
    bool misplaces(const FunctionDecl *function)
    {
        std::set<const FunctionDecl *> seen;
        if (misplaces(function, seen))
            return true;
        harmless.insert(seen.begin(), seen.end());
        return false;
    }

    bool misplaces(const FunctionDecl *function, std::set<const FunctionDecl *> &seen)
    {
        function = function ? function->getDefinition() : nullptr;
        if (!function || !is_system(function) || !function->isTemplateInstantiation() ||
            harmless.count(function) || !seen.insert(function).second)
            return false;
        const auto *method = dyn_cast<CXXMethodDecl>(function);
        if (method && method->isInstance() && shapes.allocates_marks(type_of(method->getParent())))
            return false; /* the container's declaration answers for it */
        for (const Contents::Statement &each :
             Contents(const_cast<FunctionDecl *>(function), true).statements)
            if (!misplaced_by(each.stmt).isNull() || misplaces(callee_of(each.stmt), seen))
                return true;
        return false;
    }
};
} // namespace checks

#endif
