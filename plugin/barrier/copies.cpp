// A copy cannot be followed by its barrier, as a store is: meanwhile nothing may show its pointers
// to a scan, or keep their objects from moving. So a short one becomes loads and stores, and any
// other goes through lull_copy_by.
#include "barrier.hpp"

namespace lull
{

namespace
{

enum Quirk {
    OVERLAPS = 1,
    RETURNS_END = 2,
    SOURCE_FIRST = 4,
    CHECKED = 8, // a fourth argument is the room at the destination
    WIDE = 16
};

struct Copier {
    const char *name;
    unsigned quirks;
};

const Copier copiers[] = {
    {"memcpy", 0},
    {"memmove", OVERLAPS},
    {"mempcpy", RETURNS_END},
    {"__mempcpy", RETURNS_END},
    {"bcopy", OVERLAPS | SOURCE_FIRST},
    {"wmemcpy", WIDE},
    {"wmemmove", WIDE | OVERLAPS},
    {"wmempcpy", WIDE | RETURNS_END},
    {"__memcpy_chk", CHECKED},
    {"__memmove_chk", CHECKED | OVERLAPS},
    {"__mempcpy_chk", CHECKED | RETURNS_END},
    {"__wmemcpy_chk", CHECKED | WIDE},
    {"__wmemmove_chk", CHECKED | WIDE | OVERLAPS},
    {"__aeabi_memcpy", 0},
    {"__aeabi_memcpy4", 0},
    {"__aeabi_memcpy8", 0},
    {"__aeabi_memmove", OVERLAPS},
    {"__aeabi_memmove4", OVERLAPS},
    {"__aeabi_memmove8", OVERLAPS},
};

const char wrapper_attribute[] = "lull-copy";

enum {
    MOST_WORDS_INLINE = 4
};

const Copier *copier_of(const Function &function)
{
    const auto *copier =
        find_if(copiers, [&](const Copier &each) { return function.getName() == each.name; });
    if (copier == std::end(copiers) || function.hasLocalLinkage())
        return nullptr;
    const bool fits = function.arg_size() == (copier->quirks & CHECKED ? 4 : 3) &&
                      function.getArg(0)->getType()->isPointerTy() &&
                      function.getArg(1)->getType()->isPointerTy() &&
                      function.getArg(2)->getType()->isIntegerTy();
    return fits ? copier : nullptr;
}

FunctionCallee plain_copier(const Runtime &runtime, bool overlaps)
{
    return runtime.declare(overlaps ? "memmove" : "memcpy", runtime.pointer,
                           {runtime.pointer, runtime.pointer, runtime.word});
}

void call_copy_by(IRBuilder<> &at, const Runtime &runtime, Value *to, Value *from, Value *size,
                  bool overlaps)
{
    runtime.call(at, "lull_copy_by", {to, from, size, plain_copier(runtime, overlaps).getCallee()});
}

// The real function knows how to fail.
void check_room(IRBuilder<> &at, Function &wrapper, Function &real)
{
    BasicBlock *overflows = BasicBlock::Create(at.getContext(), "", &wrapper);
    BasicBlock *fits = BasicBlock::Create(at.getContext(), "", &wrapper);
    at.CreateCondBr(at.CreateICmpUGT(wrapper.getArg(2), wrapper.getArg(3)), overflows, fits);
    at.SetInsertPoint(overflows);
    at.CreateCall(&real,
                  {wrapper.getArg(0), wrapper.getArg(1), wrapper.getArg(2), wrapper.getArg(3)})
        ->setAttributes(wrapper.getAttributes().removeFnAttributes(at.getContext()));
    at.CreateUnreachable();
    at.SetInsertPoint(fits);
}

// A function that can stand wherever `real` does.
Function *wrapper_of(Function &real, unsigned quirks, const Runtime &runtime)
{
    const std::string name = "lull." + real.getName().str();
    if (Function *made = runtime.module.getFunction(name))
        return made;
    Function *wrapper =
        Function::Create(real.getFunctionType(), Function::InternalLinkage, name, runtime.module);
    inherit_attributes(*wrapper);
    wrapper->setCallingConv(real.getCallingConv());
    wrapper->setDoesNotThrow();
    wrapper->addFnAttr(wrapper_attribute);
    for (unsigned i = 0; i < real.arg_size(); i++) {
        if (real.hasParamAttribute(i, Attribute::InReg))
            wrapper->addParamAttr(i, Attribute::InReg);
    }

    IRBuilder<> at(BasicBlock::Create(real.getContext(), "", wrapper));
    if (quirks & CHECKED)
        check_room(at, *wrapper, real);
    Value *to =
        at.CreatePointerCast(wrapper->getArg(quirks & SOURCE_FIRST ? 1 : 0), runtime.pointer);
    Value *size = wrapper->getArg(2);
    if (quirks & WIDE) {
        auto *unit = mdconst::extract<ConstantInt>(runtime.module.getModuleFlag("wchar_size"));
        size = at.CreateMul(size, ConstantInt::get(size->getType(), unit->getZExtValue()));
    }
    call_copy_by(at, runtime, to, wrapper->getArg(quirks & SOURCE_FIRST ? 0 : 1), size,
                 quirks & OVERLAPS);
    if (quirks & RETURNS_END)
        to = at.CreateGEP(at.getInt8Ty(), to, size);
    if (real.getReturnType()->isVoidTy())
        at.CreateRetVoid();
    else
        at.CreateRet(at.CreateBitOrPointerCast(to, real.getReturnType()));
    record_coverage(*wrapper);
    return wrapper;
}

// All loads come first, as the two may overlap.
bool expand(MemTransferInst &copy, const Runtime &runtime)
{
    const auto *length = dyn_cast<ConstantInt>(copy.getLength());
    const Align align(runtime.word_bytes);
    if (!length || length->isZero() || length->getZExtValue() % runtime.word_bytes ||
        length->getZExtValue() > MOST_WORDS_INLINE * runtime.word_bytes ||
        copy.getDestAlign().valueOrOne() < align || copy.getSourceAlign().valueOrOne() < align)
        return false;

    unsigned count = length->getZExtValue() / runtime.word_bytes;
    Type *type = runtime.word;
    if (count % 2 == 0 && !copy.getFunction()->hasFnAttribute(Attribute::NoImplicitFloat)) {
        type = FixedVectorType::get(type, 2);
        count /= 2;
    }
    IRBuilder<> at(&copy);
    auto element = [&](Value *start, unsigned index) {
        Type *pointer = PointerType::get(type, start->getType()->getPointerAddressSpace());
        return at.CreateConstInBoundsGEP1_32(type, at.CreatePointerCast(start, pointer), index);
    };
    SmallVector<Value *, MOST_WORDS_INLINE> values;
    for (unsigned i = 0; i < count; i++)
        values.push_back(
            at.CreateAlignedLoad(type, element(copy.getRawSource(), i), align, copy.isVolatile()));
    for (unsigned i = 0; i < count; i++)
        at.CreateAlignedStore(values[i], element(copy.getRawDest(), i), align, copy.isVolatile());
    return true;
}

// True if the copy is to go. Whatever stays is left to describe_writes.
bool rewrite(MemTransferInst &copy, const Runtime &runtime)
{
    if (expand(copy, runtime))
        return true;
    const auto *length = dyn_cast<ConstantInt>(copy.getLength());
    if ((length && length->getZExtValue() < runtime.word_bytes) || copy.isVolatile() ||
        isa<MemCpyInlineInst>(copy) || copy.getDestAddressSpace() || copy.getSourceAddressSpace())
        return false;

    IRBuilder<> at(&copy);
    const bool stays = isa<MemCpyInst>(copy) && !copy.getFunction()->hasOptSize();
    if (stays) { // lull_copy_by's own first test
        Instruction *while_on, *while_off;
        SplitBlockAndInsertIfThenElse(runtime.is_barrier_on(at), &copy, &while_on, &while_off,
                                      seldom(*copy.getFunction()));
        copy.moveBefore(while_off);
        at.SetInsertPoint(while_on);
    }
    call_copy_by(at, runtime, copy.getRawDest(), copy.getRawSource(), copy.getLength(),
                 isa<MemMoveInst>(copy));
    return !stays;
}

} // namespace

// Code must be made for the same CPU as its neighbours, and keep to the same conventions.
void inherit_attributes(Function &wrapper)
{
    for (const Function &model : *wrapper.getParent()) {
        if (model.isDeclaration())
            continue;
        for (const Attribute attribute : model.getAttributes().getFnAttrs()) {
            const bool ours = attribute.isStringAttribute() &&
                              attribute.getKindAsString().take_front(5) == "lull-";
            if ((attribute.isStringAttribute() && !ours && !attribute.hasAttribute("interrupt")) ||
                attribute.hasAttribute(Attribute::NoRedZone) ||
                attribute.hasAttribute(Attribute::UWTable))
                wrapper.addFnAttr(attribute);
        }
        return;
    }
}

bool is_copy_function(const Function &function)
{
    return copier_of(function) || function.hasFnAttribute(wrapper_attribute);
}

// Calls, and addresses too, as in a table of operations. The wrappers refer to memcpy and memmove,
// so those two go first.
void redirect_copy_functions(const Runtime &runtime)
{
    auto is_due = [](Use &use) {
        const auto *instruction = dyn_cast<Instruction>(use.getUser());
        if (!instruction)
            return !isa<GlobalAlias>(use.getUser());
        return !is_exempt(*instruction->getFunction()) && !is_covered(*instruction->getFunction());
    };
    for (const Copier &copier : copiers) {
        Function *real = runtime.module.getFunction(copier.name);
        if (!real || !copier_of(*real))
            continue;
        real->removeDeadConstantUsers();
        if (any_of(real->uses(), is_due))
            real->replaceUsesWithIf(wrapper_of(*real, copier.quirks, runtime), is_due);
    }
}

void rewrite_copies(Function &function, const Runtime &runtime, const Proofs &proofs)
{
    SmallVector<MemTransferInst *, 16> copies;
    for (Instruction &instruction : instructions(function)) {
        auto *copy = dyn_cast<MemTransferInst>(&instruction);
        // Even into a private local: memcpy may go by bytes, and a move half-way tears a pointer.
        if (copy && (proofs.needs_barrier(*copy) || may_be_updated(copy->getRawSource())))
            copies.push_back(copy);
    }
    for (MemTransferInst *copy : copies) {
        if (rewrite(*copy, runtime))
            copy->eraseFromParent();
    }
}

} // namespace lull
