// The barrier goes in last, when the optimiser has made and removed all the stores that it will.
// With link-time optimisation that is before the link, so what it inserts must survive another
// round.
#include "barrier.hpp"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>

using namespace lull;

namespace
{

struct Prepare : PassInfoMixin<Prepare> {
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &)
    {
        find_exempt_functions(module);
        for (Function &function : module) {
            if (!is_exempt(function))
                warn_about_assembly(function);
        }
        return PreservedAnalyses::none();
    }

    static bool isRequired()
    {
        return true;
    }
};

struct InsertBarrier : PassInfoMixin<InsertBarrier> {
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &)
    {
        const Runtime runtime(module);
        if (!settings.exempt_file) {
            meet_libraries(runtime);
            redirect_copy_functions(runtime);
        }
        for (Function &function : module) {
            if (function.isDeclaration() || is_covered(function))
                continue;
            if (!is_exempt(function)) {
                guard_structs_in_calls(function, runtime);
                const Proofs proofs(function, runtime);
                gather_locals(function);
                keep_bases_in_sight(function, runtime);
                rewrite_copies(function, runtime, proofs);
                insert_barriers(function, runtime, proofs);
            }
            record_coverage(function);
        }
        return PreservedAnalyses::none();
    }

    static bool isRequired()
    {
        return true;
    }
};

void add_passes(PassBuilder &builder)
{
    builder.registerPipelineStartEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(Prepare()); });
    builder.registerOptimizerLastEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(InsertBarrier()); });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "lull", LLVM_VERSION_STRING, add_passes};
}
