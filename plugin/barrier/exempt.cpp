#include "barrier.hpp"

namespace lull
{

static const char exempt_attribute[] = "lull-no-barrier";

// Inlining would take the exemption from its body, or extend it to another's.
static void exempt(Function &function)
{
    function.addFnAttr(exempt_attribute);
    if (!function.hasFnAttribute(Attribute::AlwaysInline))
        function.addFnAttr(Attribute::NoInline);
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (call && !isa<IntrinsicInst>(call) && !call->hasFnAttr(Attribute::AlwaysInline))
            call->addFnAttr(Attribute::NoInline);
    }
}

void find_exempt_functions(Module &module)
{
    const GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
    if (!annotations || settings.exempt_file)
        return;
    for (const Use &use : annotations->getInitializer()->operands()) {
        const auto *entry = cast<Constant>(use);
        auto *function = dyn_cast<Function>(entry->getOperand(0)->stripPointerCasts());
        StringRef text;
        if (function && getConstantStringInfo(entry->getOperand(1), text) &&
            text == "lull_no_barrier")
            exempt(*function);
    }
}

// A kernel's own memcpy needs no barrier, as each call to it gets one.
bool is_exempt(const Function &function)
{
    return settings.exempt_file || function.hasFnAttribute(exempt_attribute) ||
           function.hasFnAttribute(Attribute::Naked) || is_copy_function(function);
}

} // namespace lull
