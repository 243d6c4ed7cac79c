// The pass cannot tell what assembly stores, only what its constraints allow.
#include "barrier.hpp"

namespace lull
{

static bool is_foreign_address(const Value *value)
{
    if (const auto *integer = dyn_cast<PtrToIntOperator>(value))
        value = integer->getPointerOperand();
    if (!value->getType()->isPointerTy())
        return false;
    const Value *object = getUnderlyingObject(value);
    return !isa<AllocaInst>(object) && !isa<Function>(object);
}

// A clobber of memory with no address to go by is a fence, as in a mask.
static bool may_write_memory(const CallBase &call, const InlineAsm &assembly)
{
    if (StringRef(assembly.getAsmString()).trim().empty())
        return false;
    bool clobbers = false;
    bool has_address = false;
    unsigned next = 0;
    for (const InlineAsm::ConstraintInfo &operand : assembly.ParseConstraints()) {
        if (operand.Type == InlineAsm::isClobber)
            clobbers |= operand.Codes.front() == "{memory}";
        if (!operand.hasArg() || !is_foreign_address(call.getArgOperand(next++)))
            continue;
        if (operand.Type == InlineAsm::isOutput)
            return true;
        has_address |= !operand.isIndirect;
    }
    return clobbers && has_address;
}

void warn_about_assembly(Function &function)
{
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        auto *assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
        if (assembly && may_write_memory(*call, *assembly))
            function.getContext().diagnose(DiagnosticInfoInlineAsm(
                *call,
                "this assembly may write memory, and gets no barrier from Lull; call lull_stored "
                "for any pointer that it stores, and mark its function LULL_NO_BARRIER",
                DS_Warning));
    }
}

} // namespace lull
