// Makes -fplugin the only flag: adds the pass to the pipeline, and tells it of the file's macros.
#include "../barrier/settings.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <dlfcn.h>

using namespace clang;

namespace
{

struct MacroReader : ASTConsumer {
    Preprocessor &preprocessor;

    explicit MacroReader(Preprocessor &preprocessor) : preprocessor(preprocessor)
    {
    }

    void HandleTranslationUnit(ASTContext &) override
    {
        lull::settings.several_cpus = preprocessor.isMacroDefined("LULL_SMP");
        lull::settings.exempt_file = preprocessor.isMacroDefined("LULL_NO_BARRIER_IN_FILE");
        lull::settings.is_c = !preprocessor.getLangOpts().CPlusPlus;
    }
};

// The option, if any, under which clang would leave the pass out without a word.
const char *obstacle(const CodeGenOptions &options)
{
#if LLVM_VERSION_MAJOR < 15
    if (options.LegacyPassManager)
        return "-flegacy-pass-manager";
#endif
    return options.DisableLLVMPasses ? "-save-temps or -disable-llvm-passes" : nullptr;
}

struct AddBarrier : PluginASTAction {
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override
    {
        DiagnosticsEngine &errors = compiler.getDiagnostics();
        if (const char *option = obstacle(compiler.getCodeGenOpts()))
            errors.Report(
                errors.getCustomDiagID(DiagnosticsEngine::Error,
                                       "Lull's barrier cannot be inserted with %0; leave that out"))
                << option;

        Dl_info self;
        dladdr(reinterpret_cast<void *>(obstacle), &self);
        compiler.getCodeGenOpts().PassPlugins.emplace_back(self.dli_fname);

        Preprocessor &preprocessor = compiler.getPreprocessor();
        preprocessor.setPredefines("#define LULL_PLUGIN 1\n" + preprocessor.getPredefines());
        return std::make_unique<MacroReader>(preprocessor);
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

FrontendPluginRegistry::Add<AddBarrier> registration("lull-barrier", "inserts Lull's barrier");

} // namespace
