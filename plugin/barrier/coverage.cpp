// Each function that has been through the pass leaves an address of its own in a section that is
// not loaded. Linkers treat one of this name as they do debugging information: it keeps no code
// alive, and may refer to code that has been dropped.
#include "barrier.hpp"

namespace lull
{

static const char covered_attribute[] = "lull-covered";

bool is_covered(const Function &function)
{
    return function.hasFnAttribute(covered_attribute);
}

void record_coverage(Function &function)
{
    function.addFnAttr(covered_attribute);
    // Only functions that agree on this are inlined into each other, and without a profile it has
    // no other effect. So a forgotten file stays apart, even under link-time optimisation.
    function.addFnAttr("use-sample-profile", "true");

    const Module &module = *function.getParent();
    if (!Triple(module.getTargetTriple()).isOSBinFormatELF())
        return;
    const std::string record = ".Llull${:uid}: .pushsection .debug_lull, \"\", %progbits\n." +
                               std::to_string(module.getDataLayout().getPointerSize()) +
                               "byte .Llull${:uid}\n.popsection";
    IRBuilder<> at(after_locals(function));
    at.CreateCall(InlineAsm::get(FunctionType::get(at.getVoidTy(), false), record, "", true))
        ->setDoesNotThrow();
}

} // namespace lull
