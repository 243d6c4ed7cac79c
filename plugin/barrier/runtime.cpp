#include "barrier.hpp"

namespace lull
{

Runtime::Runtime(Module &module)
    : module(module), layout(module.getDataLayout()),
      word(layout.getIntPtrType(module.getContext())),
      pointer(PointerType::getUnqual(Type::getInt8Ty(module.getContext()))),
      word_bytes(layout.getPointerSize())
{
}

Value *Runtime::is_barrier_on(IRBuilder<> &at) const
{
    const char *name = settings.several_cpus ? "lull_barrier_of_a_library_built_with_LULL_SMP"
                                             : "lull_barrier_of_a_library_built_without_LULL_SMP";
    Constant *flag = module.getOrInsertGlobal(name, at.getInt8Ty());
    auto *variable = dyn_cast<GlobalVariable>(flag);
    if (variable && (module.getPICLevel() == PICLevel::NotPIC || module.getPIELevel()))
        variable->setDSOLocal(true);
    LoadInst *load = at.CreateLoad(at.getInt8Ty(), flag, true);
    load->setMetadata("nosanitize", MDNode::get(at.getContext(), {}));
    return at.CreateIsNotNull(load);
}

FunctionCallee Runtime::declare(StringRef name, Type *result, ArrayRef<Type *> parameters) const
{
    LLVMContext &context = module.getContext();
    AttributeList attributes = AttributeList().addFnAttribute(context, Attribute::NoUnwind);
    for (unsigned i = 0; i < parameters.size() && i < module.getNumberRegisterParameters(); i++)
        attributes = attributes.addParamAttribute(context, i, Attribute::InReg); // -mregparm
    return module.getOrInsertFunction(name, FunctionType::get(result, parameters, false),
                                      attributes);
}

CallInst *Runtime::call(IRBuilder<> &at, StringRef name, ArrayRef<Value *> arguments) const
{
    SmallVector<Value *, 4> values;
    SmallVector<Type *, 4> types;
    for (Value *value : arguments) {
        if (!value->getType()->isPointerTy())
            value = at.CreateZExtOrTrunc(value, word);
        else if (value->getType()->getPointerAddressSpace())
            value = at.CreateIntToPtr(at.CreatePtrToInt(value, word), pointer);
        else if (!isa<Function>(value))
            value = at.CreatePointerCast(value, pointer);
        values.push_back(value);
        types.push_back(value->getType());
    }
    FunctionCallee callee = declare(name, at.getVoidTy(), types);
    CallInst *call = at.CreateCall(callee, values);
    for (unsigned i = 0; i < values.size() && i < module.getNumberRegisterParameters(); i++)
        call->addParamAttr(i, Attribute::InReg);
    return call;
}

// A call that lies out of the way needs a jump back.
MDNode *seldom(const Function &function)
{
    return function.hasMinSize() ? nullptr
                                 : MDBuilder(function.getContext()).createBranchWeights(1, 100);
}

void fence(IRBuilder<> &at, ArrayRef<Value *> in_sight)
{
    SmallVector<Type *, 4> types;
    std::string constraints;
    for (const Value *value : in_sight) {
        types.push_back(value->getType());
        constraints += "r,";
    }
    FunctionType *type = FunctionType::get(at.getVoidTy(), types, false);
    at.CreateCall(InlineAsm::get(type, "", constraints + "~{memory}", true), in_sight)
        ->setDoesNotThrow();
}

} // namespace lull
