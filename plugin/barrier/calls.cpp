// A struct that is passed or returned by value is copied where no barrier can go: by the code
// generator, or by a callee that may have none. On the stack it is safe from both a sweep and a
// move, so it goes by way of that.
#include "barrier.hpp"

namespace lull
{

namespace
{

// Puts a new local in the place of an argument. The copy between the two goes before `next`.
void pass_a_local(CallBase &call, unsigned index, Type *type, Instruction &next,
                  const Runtime &runtime)
{
    Value *place = call.getArgOperand(index);
    const Align align = call.getParamAlign(index).valueOrOne();
    AllocaInst *local =
        IRBuilder<>(&call.getFunction()->getEntryBlock().front()).CreateAlloca(type);
    local->setAlignment(std::max({align, local->getAlign(), Align(runtime.word_bytes)}));
    call.setArgOperand(index, IRBuilder<>(&call).CreatePointerCast(local, place->getType()));
    if (auto *plain = dyn_cast<CallInst>(&call))
        plain->setTailCall(false);

    IRBuilder<> at(&next);
    at.SetCurrentDebugLocation(call.getDebugLoc());
    Value *size = size_in_bytes(at, type, runtime);
    if (&next == &call) // the argument's alignment is that of the callee's copy
        at.CreateMemCpy(local, local->getAlign(), place, place->getPointerAlignment(runtime.layout),
                        size);
    else
        at.CreateMemCpy(place, align, local, local->getAlign(), size);
}

// Whether it has the barrier, and leaves no other function to write its result.
bool guards_its_result(const Function *callee)
{
    return callee && callee->hasExactDefinition() && !is_exempt(*callee) &&
           none_of(instructions(*callee), [](const Instruction &instruction) {
               const auto *call = dyn_cast<CallBase>(&instruction);
               return call && call->hasStructRetAttr();
           });
}

// In C++ a result may know its own address, and so must be made where it is to stay.
void guard_result(CallBase &call, unsigned index, const Runtime &runtime)
{
    Value *place = call.getArgOperand(index);
    if (is_in_a_frame(place) || guards_its_result(call.getCalledFunction()))
        return;
    Type *type = call.getParamAttr(index, Attribute::StructRet).getValueAsType();
    Instruction *next = successor_of(call);
    if (settings.is_c && next) {
        pass_a_local(call, index, type, *next, runtime);
    } else {
        IRBuilder<> at(&call);
        runtime.call(at, "lull_lend", {place, size_in_bytes(at, type, runtime)});
    }
}

} // namespace

// Whoever gave this function the place for its result has seen to that one.
bool is_in_a_frame(const Value *place)
{
    const Value *object = getUnderlyingObject(place, 0);
    const auto *argument = dyn_cast<Argument>(object);
    return isa<AllocaInst>(object) ||
           (argument && (argument->hasByValAttr() || argument->hasStructRetAttr()));
}

void guard_structs_in_calls(Function &function, const Runtime &runtime)
{
    SmallVector<CallBase *, 0> calls;
    for (Instruction &instruction : instructions(function)) {
        if (auto *call = dyn_cast<CallBase>(&instruction))
            calls.push_back(call);
    }
    for (CallBase *call : calls) {
        for (unsigned i = 0; i < call->arg_size(); i++) {
            if (call->paramHasAttr(i, Attribute::StructRet))
                guard_result(*call, i, runtime);
            else if (call->isByValArgument(i) && !call->isMustTailCall() &&
                     may_be_updated(call->getArgOperand(i)))
                pass_a_local(*call, i, call->getParamByValType(i), *call, runtime);
        }
    }
}

} // namespace lull
