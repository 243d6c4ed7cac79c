/* Strict finalizers and destructors that follow a field to another collected object. Addresses are
 * tracked along each function's paths, and into every function whose body is in sight. */
#ifndef PLUGIN_CHECKS_FINALIZERS_HPP
#define PLUGIN_CHECKS_FINALIZERS_HPP

#include "survey.hpp"

namespace checks
{
/* Where a pointer points, or where an lvalue lies. */
struct Address {
    enum Place {
        Elsewhere,
        Dying,  /* in the finalizer's object or a copy of a part of it, and there in `field` */
        Target, /* in what `field` points to */
    } place = Elsewhere;
    const FieldDecl *field = nullptr;
    unsigned hops = 0; /* local variables that lie on the way there */

    bool is(Place where) const
    {
        return place == where && !hops;
    }
    bool operator<(const Address &other) const
    {
        return std::tie(place, field, hops) < std::tie(other.place, other.field, other.hops);
    }
    /* Keeps the worse, and says whether that is the other. */
    bool join(const Address &other)
    {
        const bool worse = other.place > place;
        if (worse)
            *this = other;
        return worse;
    }
    Address in_variable() const
    {
        return place != Elsewhere && hops < 3 ? Address{place, field, hops + 1} : Address{};
    }
};

class Finalizers
{
  public:
    Finalizers(const Survey &survey, Reporter &report)
        : survey(survey), context(survey.shapes.context), report(report)
    {
    }

    void check()
    {
        for (const InitListExpr *layout : survey.layouts) {
            const Expr *strict = member_in(layout, "strict_finalizers");
            const InitListExpr *ending = list_of(member_in(layout, "finalizer"), "lull_ending");
            if (!ending || !is_true(strict))
                continue;
            begin(strict->getExprLoc(), "finalizer");
            if (const auto *function = named_by<FunctionDecl>(member_in(ending, "run")))
                enter(function, {}, {{Address::Dying}});
        }
        for (const CXXRecordDecl *record : survey.classes) {
            const auto *strict =
                dyn_cast_or_null<VarDecl>(member_named(record, "strict_destructor"));
            if (!strict || !is_true(strict->getAnyInitializer()))
                continue;
            begin(strict->getLocation(), "destructor");
            destroy(record, {Address::Dying});
        }
    }

  private:
    using Variables = std::map<const void *, Address>; /* and the results of calls */
    struct Frame {
        Address self, result;
        Variables variables;
    };

    const Survey &survey;
    ASTContext &context;
    Reporter &report;
    SourceLocation promise;
    std::string role;
    const CXXRecordDecl *dynamic_class = nullptr;
    std::vector<SourceLocation> callers;
    std::map<std::tuple<const Decl *, const Decl *, Address, std::vector<Address>>, Address>
        results;

    bool is_true(const Expr *expr) const
    {
        bool value = false;
        return expr && !expr->isValueDependent() &&
               expr->EvaluateAsBooleanCondition(value, context) && value;
    }

    void begin(SourceLocation where, const char *what)
    {
        promise = where;
        role = what;
        dynamic_class = nullptr;
        results.clear();
    }

    /* What happens inside a library is laid at the call that leads there. */
    void complain(const Stmt *stmt, const Address &address, bool is_certain = true)
    {
        std::vector<SourceLocation> trail = callers;
        trail.push_back(cast<Expr>(stmt)->getExprLoc());
        const SourceManager &sources = context.getSourceManager();
        while (trail.size() > 1 && sources.isInSystemHeader(trail.back()))
            trail.pop_back();
        const std::string field = "'" + address.field->getNameAsString() + "'";
        if (is_certain)
            report.error(trail.back(), "a strict " + role + " follows " + field +
                                           ", whose target may have been freed");
        else
            report.warning(trail.back(), "a strict " + role + " passes on " + field +
                                             ", whose target may have been freed");
        trail.pop_back();
        for (SourceLocation caller : llvm::reverse(trail))
            report.note(caller, "reached from here");
        report.note(promise, "the promise is made here")
            .note(address.field->getLocation(), "mark the field LULL_UNCHECKED if its target is "
                                                "always rooted, pinned or permanent");
    }

    void touch(const Stmt *stmt, const Address &address)
    {
        if (address.is(Address::Target))
            complain(stmt, address);
    }

    Address within(Address outer, const FieldDecl *field) const
    {
        if (!outer.is(Address::Dying))
            return outer.hops ? Address{} : outer;
        if (has_mark(field, UNCHECKED) || has_mark(field, UNTRACED) || survey.is_kept(field))
            return {};
        if (!outer.field || !(is_system(field) || is_weak(field->getParent())))
            outer.field = field;
        return outer;
    }

    static Address target_of(const Address &slot)
    {
        return slot.is(Address::Dying) && slot.field ? Address{Address::Target, slot.field}
                                                     : Address{};
    }

    Address load(Address from, QualType type) const
    {
        if (from.hops)
            return {from.place, from.field, from.hops - 1};
        if (from.place != Address::Dying || type->isRecordType())
            return from.place == Address::Dying ? from : Address{};
        const FieldDecl *field = from.field;
        if (!field || !type->isScalarType() || type->isFunctionPointerType() ||
            survey.shapes.size_of(type) != survey.shapes.word)
            return {};
        const bool is_reference = has_mark(field, TRACED) || survey.is_listed(field) ||
                                  is_weak(record_of(field->getType())) ||
                                  (type->isPointerType() && survey.leads_to_heap(field, type));
        return is_reference ? target_of(from) : Address{};
    }

    Address of_member(const MemberExpr *member, Frame &frame) const
    {
        const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
        if (!field)
            return {};
        const Address address = within(of(member->getBase(), frame), field);
        if (!field->getType()->isReferenceType() || !address.is(Address::Dying))
            return address;
        return load(address, context.getPointerType(field->getType().getNonReferenceType()));
    }

    Address of_binary(const BinaryOperator *binary, Frame &frame) const
    {
        const Expr *left = binary->getLHS(), *right = binary->getRHS();
        if (binary->isCommaOp() || (binary->getOpcode() == BO_Assign && !binary->isGLValue()))
            return of(right, frame);
        if (binary->isAssignmentOp())
            return binary->isGLValue() ? of(left, frame) : load(of(left, frame), left->getType());
        if (binary->isPtrMemOp())
            return of(left, frame).is(Address::Target) ? of(left, frame) : Address{};
        if (!binary->isAdditiveOp() && !binary->isBitwiseOp())
            return {};
        if (right->getType()->isPointerType())
            return left->getType()->isPointerType() ? Address{} : of(right, frame);
        return of(left, frame);
    }

    Address of(const Expr *expr, Frame &frame) const
    {
        if (!expr)
            return {};
        expr = expr->IgnoreParens();
        if (isa<CXXThisExpr>(expr))
            return frame.self;
        if (isa<CallExpr>(expr) || isa<CXXConstructExpr>(expr))
            return frame.variables[expr];
        if (const auto *reference = dyn_cast<DeclRefExpr>(expr)) {
            if (const auto *binding = dyn_cast<BindingDecl>(reference->getDecl()))
                return of(binding->getBinding(), frame);
            const auto known = frame.variables.find(reference->getDecl());
            const QualType type = reference->getDecl()->getType();
            if (known == frame.variables.end())
                return {};
            return type->isScalarType() ? known->second.in_variable() : known->second;
        }
        if (const auto *conversion = dyn_cast<CastExpr>(expr)) {
            const Address inner = of(conversion->getSubExpr(), frame);
            if (conversion->getCastKind() == CK_LValueToRValue)
                return load(inner, expr->getType().getAtomicUnqualifiedType());
            return expr->isGLValue() || !expr->getType()->isBooleanType() ? inner : Address{};
        }
        if (const auto *member = dyn_cast<MemberExpr>(expr))
            return of_member(member, frame);
        if (const auto *item = dyn_cast<ArraySubscriptExpr>(expr))
            return of(item->getBase(), frame);
        if (const auto *binary = dyn_cast<BinaryOperator>(expr))
            return of_binary(binary, frame);
        if (const auto *unary = dyn_cast<UnaryOperator>(expr)) {
            const Address inner = of(unary->getSubExpr(), frame);
            if (unary->isIncrementDecrementOp())
                return unary->isGLValue() ? inner : load(inner, expr->getType());
            return unary->isArithmeticOp() ? Address{} : inner;
        }
        if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expr)) {
            Address either = of(choice->getTrueExpr(), frame);
            either.join(of(choice->getFalseExpr(), frame));
            return either;
        }
        if (const auto *atomic = dyn_cast<AtomicExpr>(expr))
            return load(of(atomic->getPtr(), frame), expr->getType());
        if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr)) {
            const Address inner = of(temporary->getSubExpr(), frame);
            return expr->getType()->isScalarType() ? inner.in_variable() : inner;
        }
        return of(wrapped_by(expr), frame);
    }

    static const Expr *wrapped_by(const Expr *expr)
    {
        if (const auto *full = dyn_cast<FullExpr>(expr))
            return full->getSubExpr();
        if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(expr))
            return bound->getSubExpr();
        if (const auto *opaque = dyn_cast<OpaqueValueExpr>(expr))
            return opaque->getSourceExpr();
        if (const auto *block = dyn_cast<StmtExpr>(expr))
            return dyn_cast_or_null<Expr>(block->getSubStmt()->body_back());
        const auto *list = dyn_cast<InitListExpr>(expr);
        return list && list->isTransparent() ? list->getInit(0) : nullptr;
    }

    void step(const Stmt *stmt, Frame &frame)
    {
        if (const auto *conversion = dyn_cast<CastExpr>(stmt)) {
            if (conversion->getCastKind() == CK_LValueToRValue)
                touch(stmt, of(conversion->getSubExpr(), frame));
        } else if (const auto *unary = dyn_cast<UnaryOperator>(stmt)) {
            if (unary->isIncrementDecrementOp())
                touch(stmt, of(unary->getSubExpr(), frame));
        } else if (const auto *binary = dyn_cast<BinaryOperator>(stmt)) {
            if (binary->isAssignmentOp())
                touch(binary->getLHS(), of(binary->getLHS(), frame));
            const auto *variable = named_by<VarDecl>(binary->getLHS());
            if (binary->getOpcode() == BO_Assign && variable &&
                !variable->getType()->isReferenceType())
                frame.variables[variable] = of(binary->getRHS(), frame);
        } else if (const auto *group = dyn_cast<DeclStmt>(stmt)) {
            for (const Decl *decl : group->decls())
                declare(decl, frame);
        } else if (const auto *result = dyn_cast<ReturnStmt>(stmt)) {
            frame.result.join(of(result->getRetValue(), frame));
        } else if (const auto *atomic = dyn_cast<AtomicExpr>(stmt)) {
            touch(stmt, of(atomic->getPtr(), frame));
        } else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(stmt)) {
            touch(stmt, of(deletion->getArgument(), frame));
        } else if (const auto *lambda = dyn_cast<LambdaExpr>(stmt)) {
            step_into(lambda, frame);
        } else if (isa<CallExpr>(stmt) || isa<CXXConstructExpr>(stmt)) {
            const Address result = call(cast<Expr>(stmt), frame);
            frame.variables[stmt] = result;
            forget_what_escapes(stmt, frame);
        }
    }

    void declare(const Decl *decl, Frame &frame) const
    {
        const auto *variable = dyn_cast<VarDecl>(decl);
        if (variable && !has_mark(variable, UNCHECKED))
            frame.variables[variable] = of(variable->getInit(), frame);
    }

    /* The callee may have set a variable whose address it got. */
    static void forget_what_escapes(const Stmt *stmt, Frame &frame)
    {
        for (const Expr *argument : parameters_given(stmt)) {
            const auto *variable = named_by<VarDecl>(argument);
            const QualType given =
                argument->isGLValue() ? argument->getType() : argument->getType()->getPointeeType();
            if (variable && variable->getType()->isScalarType() && !given.isNull() &&
                !given.isConstQualified() &&
                (argument->isGLValue() || isa<UnaryOperator>(argument->IgnoreParenCasts())))
                frame.variables.erase(variable);
        }
    }

    /* Whenever it runs, it sees what it has captured here. */
    void step_into(const LambdaExpr *lambda, const Frame &around)
    {
        Frame frame = around;
        for (const LambdaCapture &capture : lambda->captures())
            if (lambda->isInitCapture(&capture))
                declare(capture.getCapturedVar(), frame);
        if (const FunctionTemplateDecl *generic = lambda->getDependentCallOperator())
            for (const FunctionDecl *instance : generic->specializations())
                run(instance, frame);
        else
            run(lambda->getCallOperator(), frame);
    }

    static const Expr *object_of(const Expr *expr)
    {
        if (const auto *call = dyn_cast<CXXMemberCallExpr>(expr))
            return call->getImplicitObjectArgument();
        const auto *call = dyn_cast<CXXOperatorCallExpr>(expr);
        return call && isa_and_nonnull<CXXMethodDecl>(call->getDirectCallee()) ? call->getArg(0)
                                                                               : nullptr;
    }

    Address call(const Expr *expr, Frame &frame)
    {
        const Address self = of(object_of(expr), frame);
        std::vector<Address> arguments;
        for (const Expr *argument : parameters_given(expr))
            arguments.push_back(of(argument, frame));
        const Address first = arguments.empty() ? Address{} : arguments.front();
        if (self.place == Address::Elsewhere &&
            llvm::none_of(arguments, [](const Address &each) { return each.place; }))
            return {};
        if (self.is(Address::Target)) {
            complain(expr, self);
            return {};
        }

        const FunctionDecl *callee = callee_of(expr);
        const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
        const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(callee);
        if (name_of(callee) == "lull_weak_field_get") {
            touch(expr, first);
            return target_of(first);
        }
        if (method && is_lull_class(method->getParent(), {"Member", "Weak", "Root", "Pointer"}))
            return call_on_pointer(expr, method, self, first);
        if (constructor && constructor->isCopyOrMoveConstructor() &&
            !constructor->isUserProvided()) {
            touch(expr, first);
            return first.is(Address::Dying) ? first : Address{};
        }
        if (method && is_dispatched(expr, method, self))
            callee = method->getCorrespondingMethodInClass(dynamic_class);
        if (callee && has_mark(callee->getMostRecentDecl(), UNCHECKED))
            return {};
        if (!callee || !callee->hasBody() || is_reader(callee)) {
            call_unseen(expr, callee, arguments);
            return is_named(callee, {"move", "forward", "addressof", "__addressof", "as_const"})
                       ? first /* newer clangs do not instantiate these */
                       : Address{};
        }
        callers.push_back(expr->getExprLoc());
        const Address result = enter(callee, self, arguments);
        callers.pop_back();
        return result;
    }

    Address call_on_pointer(const Expr *expr, const CXXMethodDecl *method, Address self,
                            Address given)
    {
        const Expr *object = object_of(expr);
        const QualType type = (object ? object->IgnoreParenImpCasts() : expr)->getType();
        if (is_lull_class(record_of(type->isPointerType() ? type->getPointeeType() : type),
                          {"Root"}))
            return {};
        if (!method->getNumParams())
            return target_of(self);
        if (method->getParamDecl(0)->getType()->isReferenceType())
            touch(expr, given);
        return isa<CXXConstructorDecl>(method) && given.place && !given.hops
                   ? Address{Address::Dying, given.field}
                   : Address{};
    }

    /* While a destructor runs, the object is of that destructor's class. */
    bool is_dispatched(const Expr *expr, const CXXMethodDecl *method, const Address &self) const
    {
        const auto *member =
            method->isVirtual() && isa<CallExpr>(expr)
                ? dyn_cast<MemberExpr>(cast<CallExpr>(expr)->getCallee()->IgnoreParens())
                : nullptr;
        return member && !member->hasQualifier() && dynamic_class && self.is(Address::Dying) &&
               !self.field;
    }

    static bool is_reader(const FunctionDecl *function)
    {
        static const std::set<StringRef> readers = {
            "memchr",       "memcmp",      "memcpy",        "memmove",
            "memset",       "strcat",      "strchr",        "strcmp",
            "strcpy",       "strdup",      "strlen",        "strncat",
            "strncmp",      "strncpy",     "strnlen",       "strrchr",
            "strstr",       "fputs",       "fwrite",        "puts",
            "write",        "lull_copy",   "lull_free",     "lull_move",
            "lull_realloc", "lull_resize", "lull_exchange", "lull_weak_field_set"};
        StringRef name = name_of(function);
        name.consume_front("__builtin_");
        return function && (function->isExternC() || function->getBuiltinID()) &&
               readers.count(name);
    }

    void call_unseen(const Expr *expr, const FunctionDecl *callee,
                     const std::vector<Address> &given)
    {
        const ArrayRef<const Expr *> arguments = parameters_given(expr);
        const bool stores = is_named(callee, {"lull_exchange", "lull_weak_field_set"});
        const bool prints = name_of(callee).contains("printf") ||
                            (callee && callee->getOverloadedOperator() == OO_LessLess);
        for (size_t i = 0; i < given.size(); i++) {
            if (!given[i].is(Address::Target) || (stores && i))
                continue;
            const QualType pointee = arguments[i]->getType()->getPointeeType();
            if (is_reader(callee) || (arguments[i]->isGLValue() && !is_in_std(callee)) ||
                (prints && !pointee.isNull() && pointee->isCharType()))
                complain(arguments[i], given[i]);
            else if (!pointee.isNull() && !prints && name_of(callee).take_front(5) != "lull_" &&
                     !(callee && callee->getBuiltinID()))
                complain(arguments[i], given[i], false);
        }
    }

    static bool is_in_std(const FunctionDecl *function)
    {
        return function && function->isInStdNamespace();
    }

    Address enter(const FunctionDecl *function, Address self, const std::vector<Address> &arguments)
    {
        if (has_mark(function->getMostRecentDecl(), UNCHECKED) || !function->hasBody(function))
            return {};
        auto [known, is_new] = results.insert({{function, dynamic_class, self, arguments}, {}});
        if (!is_new)
            return known->second;
        Frame frame;
        frame.self = self;
        for (auto [parameter, argument] : llvm::zip(function->parameters(), arguments))
            frame.variables[parameter] = argument;
        return known->second = run(function, frame);
    }

    Address run(const FunctionDecl *function, Frame frame)
    {
        CFG::BuildOptions options;
        options.AddInitializers = true;
        options.setAllAlwaysAdd();
        const std::unique_ptr<CFG> graph =
            CFG::buildCFG(function, function->getBody(), &context, options);
        if (!graph)
            return {};
        std::map<const CFGBlock *, Variables> at_start = {{&graph->getEntry(), frame.variables}};
        for (std::vector<const CFGBlock *> due = {&graph->getEntry()}; !due.empty();) {
            const CFGBlock *block = due.back();
            due.pop_back();
            frame.variables = at_start[block];
            for (const CFGElement &element : *block)
                if (const auto statement = element.getAs<CFGStmt>())
                    step(statement->getStmt(), frame);
            for (const CFGBlock *next : block->succs()) {
                if (!next)
                    continue;
                auto [there, changed] = at_start.insert({next, {}});
                for (const auto &[variable, address] : frame.variables)
                    changed |= there->second[variable].join(address);
                if (changed)
                    due.push_back(next);
            }
        }
        return frame.result;
    }

    /* A destructor's body, and then those of its members and bases. */
    void destroy(const CXXRecordDecl *record, const Address &self)
    {
        if (!record || !self.is(Address::Dying) || record->hasTrivialDestructor() ||
            is_in_lull(record))
            return;
        dynamic_class = record;
        if (const CXXDestructorDecl *destructor = record->getDestructor())
            enter(destructor, {Address::Dying, is_system(record) ? self.field : nullptr}, {});
        for (const FieldDecl *field : record->fields())
            if (!record->isUnion()) {
                callers.push_back(field->getLocation());
                destroy(cast_or_null<CXXRecordDecl>(record_of(field->getType())),
                        within(self, field));
                callers.pop_back();
            }
        for (const CXXRecordDecl *base : bases_of(record))
            destroy(base, self);
    }
};
} // namespace checks

#endif
