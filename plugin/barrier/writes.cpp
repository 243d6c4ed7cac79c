#include "barrier.hpp"

namespace lull
{

namespace
{

struct Describer {
    const Runtime &runtime;
    const Proofs &proofs;
    Writes &writes;
    IRBuilder<> at;

    Value *bytes(uint64_t count) const
    {
        return ConstantInt::get(runtime.word, count);
    }

    uint64_t size_of(Type *type) const
    {
        return runtime.layout.getTypeStoreSize(type).getKnownMinValue();
    }

    Value *origin_of(Value *piece) const;
    void range(Value *to, Value *size, Value *source, bool is_volatile, Align align = Align());
    void value(Value *to, Value *value, Align align, bool is_volatile);
    void update(AtomicRMWInst &update);
    void lanes(IntrinsicInst &call);
    void intrinsic(IntrinsicInst &call);
    void atomic_library_call(CallBase &call, StringRef operation);
    void result_in_memory(CallBase &call);
    void describe(Instruction &instruction);
};

// The word that a piece was cut from, or the place that it was loaded from; or null.
Value *Describer::origin_of(Value *piece) const
{
    for (auto *step = dyn_cast<Instruction>(piece); step;
         step = dyn_cast<Instruction>(step->getOperand(0))) {
        if (auto *load = dyn_cast<LoadInst>(step))
            return load->getPointerOperand();
        if (!step->isCast() && !step->isShift() && !isa<ExtractElementInst>(step))
            break;
        if (isa<TruncInst>(step) && step->getOperand(0)->getType() == runtime.word) {
            auto *shift = dyn_cast<Instruction>(step->getOperand(0));
            return (shift && shift->isShift() ? shift : step)->getOperand(0);
        }
    }
    return nullptr;
}

// Such memory is read back. A device's register may mind that, and only volatile ones can be one.
void Describer::range(Value *to, Value *size, Value *source, bool is_volatile, Align align)
{
    const Value *object = getUnderlyingObject(to);
    const auto *global = dyn_cast<GlobalVariable>(object);
    const bool is_ram =
        isa<AllocaInst>(object) || (global && !global->isDeclaration() && !global->hasSection());
    const auto *known = dyn_cast<ConstantInt>(size);
    const bool is_in_one_word =
        known && !known->isZero() &&
        known->getZExtValue() <= std::min<uint64_t>(align.value(), runtime.word_bytes);
    if (!to->getType()->getPointerAddressSpace())
        writes.push_back({to, nullptr, size, source, is_volatile && !is_ram, is_in_one_word});
}

// Unless it is made of aligned words, it may complete a pointer that other stores have begun. A CPU
// with no vectors takes one apart into its elements.
void Describer::value(Value *to, Value *value, Align align, bool is_volatile)
{
    const uint64_t size = size_of(value->getType());
    if (size >= runtime.word_bytes)
        writes.push_back({to, value});
    const bool is_in_pieces =
        size % runtime.word_bytes || align < runtime.word_bytes ||
        (size_of(value->getType()->getScalarType()) < runtime.word_bytes && origin_of(value));
    if (is_in_pieces && !value->getType()->isPtrOrPtrVectorTy())
        range(to, size_in_bytes(at, value->getType(), runtime), origin_of(value), is_volatile,
              align);
}

void Describer::update(AtomicRMWInst &update)
{
    Value *result = update.getValOperand();
    switch (update.getOperation()) {
    case AtomicRMWInst::Add:
        result = at.CreateAdd(&update, result);
        break;
    case AtomicRMWInst::Sub:
        result = at.CreateSub(&update, result);
        break;
    case AtomicRMWInst::And:
        result = at.CreateAnd(&update, result);
        break;
    case AtomicRMWInst::Nand:
        result = at.CreateNot(at.CreateAnd(&update, result));
        break;
    case AtomicRMWInst::Or:
        result = at.CreateOr(&update, result);
        break;
    case AtomicRMWInst::Xor:
        result = at.CreateXor(&update, result);
        break;
    default: // the others store their operand, or leave the place as it is
        break;
    }
    value(update.getPointerOperand(), result, update.getAlign(), update.isVolatile());
}

// A masked or scattered store. Lanes that are off may lie in no memory, so a lane that is read back
// has no length then.
void Describer::lanes(IntrinsicInst &call)
{
    Value *values = call.getArgOperand(0);
    Value *places = call.getArgOperand(1);
    Value *mask = call.getArgOperand(call.arg_size() - 1);
    auto *type = cast<FixedVectorType>(values->getType());
    const uint64_t size = size_of(type->getElementType());
    const bool packs = call.getIntrinsicID() == Intrinsic::masked_compressstore;

    Value *offset = bytes(0);
    for (unsigned i = 0; i < type->getNumElements(); i++) {
        Value *length = at.CreateSelect(at.CreateExtractElement(mask, i), bytes(size), bytes(0));
        Value *to = places->getType()->isVectorTy()
                        ? at.CreateExtractElement(places, i)
                        : at.CreateGEP(at.getInt8Ty(),
                                       at.CreatePointerCast(places, runtime.pointer), offset);
        if (size >= runtime.word_bytes)
            writes.push_back({to, at.CreateExtractElement(values, i)});
        else
            range(to, length, nullptr, false);
        offset = at.CreateAdd(offset, packs ? length : bytes(size));
    }
}

// A CPU's own store: exclusive, interleaved or the like. Which operand goes where is not known, so
// each is reported at both ends of all that may have been written.
void Describer::intrinsic(IntrinsicInst &call)
{
    SmallVector<Value *, 4> data;
    Value *to = nullptr;
    uint64_t size = 0;
    for (Value *operand : call.args()) {
        Type *type = operand->getType();
        if (type->isPointerTy() && !to) {
            to = operand;
        } else if (type->isSized() && size_of(type) >= runtime.word_bytes &&
                   proofs.may_hold_pointer(operand)) {
            data.push_back(operand);
            size += size_of(type);
        }
    }
    if (!to)
        to = ConstantPointerNull::get(runtime.pointer);
    else if (!proofs.is_shared(to))
        return;
    for (Value *operand : data) {
        writes.push_back({to, operand});
        if (const uint64_t last = size - size_of(operand->getType()))
            writes.push_back({at.CreateGEP(at.getInt8Ty(),
                                           at.CreatePointerCast(to, runtime.pointer), bytes(last)),
                              operand});
    }
}

// What clang calls for an atomic that the CPU lacks. `operation` is the name without __atomic_.
void Describer::atomic_library_call(CallBase &call, StringRef operation)
{
    auto argument = [&](unsigned index) { return call.getArgOperand(index); };
    auto copies = [&](unsigned to, unsigned from) {
        range(argument(to), argument(0), argument(from), false);
    };
    const auto [name, size] = operation.rsplit('_');
    unsigned width;
    if (!size.getAsInteger(10, width)) {
        if (name == "load" || call.arg_size() < 3)
            return;
        const Align align(width);
        if (name == "compare_exchange") {
            value(argument(0), argument(2), align, false);
            range(argument(1), bytes(width), argument(0), false);
        } else if (name == "store" || name == "exchange") {
            value(argument(0), argument(1), align, false);
        } else {
            range(argument(0), bytes(width), argument(1), false);
        }
    } else if (operation == "load") {
        copies(2, 1);
    } else if (operation == "store") {
        copies(1, 2);
    } else if (operation == "exchange") {
        copies(1, 2);
        copies(3, 1);
    } else if (operation == "compare_exchange") {
        copies(1, 3);
        copies(2, 1);
    }
}

// A result that calls.cpp has left in its last place. The loan covers the call, but only for
// marking.
void Describer::result_in_memory(CallBase &call)
{
    for (unsigned i = 0; i < call.arg_size(); i++) {
        if (!call.paramHasAttr(i, Attribute::StructRet))
            continue;
        Value *to = call.getArgOperand(i);
        if (!is_in_a_frame(to))
            range(to, bytes(size_of(call.getParamAttr(i, Attribute::StructRet).getValueAsType())),
                  nullptr, false);
    }
}

bool is_other_store(const IntrinsicInst &call)
{
    const Function &callee = *call.getCalledFunction();
    StringRef name = callee.getName();
    const bool is_of_vectors =
        name.consume_front("llvm.vp.") || name.consume_front("llvm.experimental.vp.");
    return (is_of_vectors || callee.isTargetIntrinsic()) && call.mayWriteToMemory() &&
           any_of(call.args(), [](const Value *operand) {
               return operand->getType()->isPointerTy() || operand->getType()->isVectorTy();
           });
}

void Describer::describe(Instruction &instruction)
{
    if (auto *store = dyn_cast<StoreInst>(&instruction)) {
        if (proofs.needs_barrier(*store))
            value(store->getPointerOperand(), store->getValueOperand(), store->getAlign(),
                  store->isVolatile());
    } else if (auto *rmw = dyn_cast<AtomicRMWInst>(&instruction)) {
        if (proofs.needs_barrier(*rmw))
            update(*rmw);
    } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
        if (proofs.is_shared(swap->getPointerOperand()) &&
            proofs.may_hold_pointer(swap->getNewValOperand()))
            value(swap->getPointerOperand(), swap->getNewValOperand(), swap->getAlign(),
                  swap->isVolatile());
    } else if (auto *copy = dyn_cast<MemTransferInst>(&instruction)) {
        if (proofs.needs_barrier(*copy))
            range(copy->getRawDest(), copy->getLength(), copy->getRawSource(), copy->isVolatile());
    } else if (auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
        const Intrinsic::ID id = call->getIntrinsicID();
        const bool is_masked = id == Intrinsic::masked_store || id == Intrinsic::masked_scatter ||
                               id == Intrinsic::masked_compressstore;
        if (is_masked && isa<FixedVectorType>(call->getArgOperand(0)->getType()))
            lanes(*call);
        else if (is_masked || is_other_store(*call))
            intrinsic(*call);
    } else if (auto *call = dyn_cast<CallBase>(&instruction)) {
        StringRef name = call->getCalledOperand()->stripPointerCasts()->getName();
        if (name.consume_front("__atomic_"))
            atomic_library_call(*call, name);
        else
            result_in_memory(*call);
    }
}

} // namespace

Value *size_in_bytes(IRBuilder<> &at, Type *type, const Runtime &runtime)
{
    const TypeSize size = runtime.layout.getTypeStoreSize(type);
    Constant *least = ConstantInt::get(runtime.word, size.getKnownMinValue());
    return size.isScalable() ? at.CreateVScale(least) : least;
}

void describe_writes(Instruction &instruction, Instruction &next, const Runtime &runtime,
                     const Proofs &proofs, Writes &writes)
{
    Describer{runtime, proofs, writes, IRBuilder<>(&next)}.describe(instruction);
}

// The caller's copy of a struct has no barrier, but the callee may show it to another thread.
void describe_arguments(Function &function, const Runtime &runtime, const Proofs &proofs,
                        Writes &writes)
{
    for (Argument &argument : function.args()) {
        if (argument.hasByValAttr() && proofs.is_shared(&argument))
            writes.push_back({&argument, nullptr,
                              ConstantInt::get(runtime.word, runtime.layout.getTypeStoreSize(
                                                                 argument.getParamByValType()))});
    }
}

} // namespace lull
