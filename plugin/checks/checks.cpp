/* The checks and derived layouts of docs/checks.md, as an action of clang's front end. Its parts
 * are headers, because each file that includes clang's takes seconds to compile. */
#include "finalizers.hpp"
#include "omissions.hpp"
#include "packed.hpp"
#include "unscanned.hpp"

namespace checks
{
namespace
{
class Consumer : public ASTConsumer
{
    std::unique_ptr<Shapes> shapes;
    std::unique_ptr<Deriver> deriver;

    /* After one, the tree may be unsound. */
    bool has_errors() const
    {
        return shapes->context.getDiagnostics().hasUncompilableErrorOccurred();
    }

    void Initialize(ASTContext &context) override
    {
        shapes = std::make_unique<Shapes>(context);
        deriver = std::make_unique<Deriver>(*shapes);
    }

    bool HandleTopLevelDecl(DeclGroupRef group) override
    {
        for (Decl *decl : group)
            if (!has_errors())
                deriver->derive_in(decl);
        return true;
    }

    void HandleInlineFunctionDefinition(FunctionDecl *function) override
    {
        HandleTopLevelDecl(DeclGroupRef(function));
    }

    void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override
    {
        HandleTopLevelDecl(DeclGroupRef(variable));
    }

    void HandleTranslationUnit(ASTContext &context) override
    {
        const auto mentions = [&](StringRef name) {
            return !context.getTranslationUnitDecl()->lookup(&context.Idents.get(name)).empty();
        };
        if (has_errors() ||
            !(mentions("lull_type") || mentions("GC_malloc") || shapes->is_malloc_scanned()))
            return;
        Reporter report(context);
        const Survey survey(*shapes, *deriver);
        deriver->report_faults(report);
        Omissions(survey, report).check();
        Unscanned(survey, report).check();
        Packed(survey, report).check(*deriver);
        Finalizers(survey, report).check();
    }
};

class Action : public PluginASTAction
{
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override
    {
        return std::make_unique<Consumer>();
    }

    bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override
    {
        return true;
    }

    ActionType getActionType() override
    {
        return AddBeforeMainAction;
    }
};

const FrontendPluginRegistry::Add<Action> registration("lull-checks", "check Lull's rules");
} // namespace
} // namespace checks
