// Types prove little: optimisers and interpreters alike move pointers as integers, doubles, vectors
// and bytes. So these go by where a value comes from, and by who can see the place.
#include "barrier.hpp"

namespace lull
{

enum {
    NARROWEST_ADDRESS_BITS = 9,
    LONGEST_STEP = 4096 // a constant that is larger may be a disguise coming off
};

Proofs::Proofs(Function &function, const Runtime &runtime) : runtime(runtime)
{
    auto consider = [&](const Value &local) {
        if (!PointerMayBeCaptured(&local, true, true, 1000))
            private_locals.insert(&local);
    };
    for (const Argument &argument : function.args()) {
        if (argument.hasByValAttr())
            consider(argument);
    }
    for (const Instruction &instruction : instructions(function)) {
        if (isa<AllocaInst>(instruction))
            consider(instruction);
    }
}

// A mere declaration may be of a linker's symbol, whose type and constness mean nothing.
static bool is_shorter_than_word(const Value *object, const Runtime &runtime)
{
    Type *type = nullptr;
    if (const auto *global = dyn_cast<GlobalVariable>(object);
        global && global->hasExactDefinition())
        type = global->getValueType();
    else if (const auto *local = dyn_cast<AllocaInst>(object); local && !local->isArrayAllocation())
        type = local->getAllocatedType();
    return type && type->isIntegerTy() && type->getIntegerBitWidth() < runtime.word->getBitWidth();
}

bool Proofs::is_shared(const Value *place) const
{
    SmallVector<const Value *, 4> objects;
    getUnderlyingObjects(place, objects, nullptr, 0);
    return any_of(objects, [&](const Value *object) {
        return !private_locals.count(object) && !is_shorter_than_word(object, runtime);
    });
}

static bool is_read_only(const Value *place)
{
    const auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(place));
    return global && global->isConstant() && global->hasDefinitiveInitializer();
}

bool may_be_updated(const Value *place)
{
    const Value *object = getUnderlyingObject(place, 0);
    const auto *argument = dyn_cast<Argument>(object);
    return !isa<AllocaInst>(object) && !(argument && argument->hasByValAttr()) &&
           !is_read_only(object);
}

// Whether any bits of an object's address can have gone into `value`.
static bool derives_from_pointer(const Value *value, SmallPtrSetImpl<const Value *> &seen)
{
    if (isa<Constant>(value) || value->getType()->isIntOrIntVectorTy(1) ||
        !seen.insert(value).second)
        return false;
    const auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction)
        return true;
    auto derives = [&](const Value *operand) { // a static array may be the heap itself
        return (instruction->isBinaryOp() && isa<ConstantExpr>(operand)) ||
               derives_from_pointer(operand, seen);
    };

    switch (instruction->getOpcode()) {
    case Instruction::Load:
        return !is_read_only(instruction->getOperand(0));
    case Instruction::GetElementPtr:
        return !is_read_only(instruction);
    case Instruction::FAdd: // these round
    case Instruction::FSub:
    case Instruction::FMul:
    case Instruction::FDiv:
    case Instruction::FRem:
    case Instruction::SIToFP:
    case Instruction::UIToFP:
        return false;
    case Instruction::Sub:
        if (all_of(instruction->operands(), [](const Value *v) { return isa<PtrToIntInst>(v); }))
            return false; // a distance
        return any_of(instruction->operands(), derives);
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr:
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::ExtractElement:
        return derives(instruction->getOperand(0));
    case Instruction::PHI:
    case Instruction::Select:
    case Instruction::Freeze:
    case Instruction::InsertElement:
    case Instruction::ShuffleVector:
    case Instruction::InsertValue:
    case Instruction::ExtractValue:
        return any_of(instruction->operands(), derives);
    case Instruction::IntToPtr: // even of what looks like a distance
    case Instruction::FPToSI:
    case Instruction::FPToUI:
        return true;
    default:
        return !(instruction->isBinaryOp() || instruction->isCast()) ||
               any_of(instruction->operands(), derives);
    }
}

bool Proofs::may_hold_pointer(const Value *value) const
{
    const unsigned bits = runtime.word->getBitWidth();
    if (value->getType()->isIntegerTy(bits) &&
        ComputeNumSignBits(value, runtime.layout) > bits - NARROWEST_ADDRESS_BITS)
        return false;
    SmallPtrSet<const Value *, 16> seen;
    return derives_from_pointer(value, seen);
}

static bool is_short_step(const Value *value)
{
    const auto *constant = dyn_cast<ConstantInt>(value);
    return constant && constant->getValue().abs().ule(LONGEST_STEP);
}

// What `value` is a short step from, or differs from only in its low bits; or else itself.
static const Value *before_step(const Value *value, const DataLayout &layout)
{
    if (value->getType()->isPointerTy()) {
        APInt offset(layout.getIndexTypeSizeInBits(value->getType()), 0);
        return value->stripAndAccumulateInBoundsConstantOffsets(layout, offset);
    }
    const auto *step = dyn_cast<BinaryOperator>(value);
    if (!step || !is_short_step(step->getOperand(1)))
        return value;
    const bool is_negative = cast<ConstantInt>(step->getOperand(1))->isNegative();
    const unsigned opcode = step->getOpcode();
    const bool keeps_the_rest =
        opcode == Instruction::Add || opcode == Instruction::Sub ||
        (is_negative ? opcode == Instruction::And
                     : opcode == Instruction::Or || opcode == Instruction::Xor);
    return keeps_the_rest ? before_step(step->getOperand(0), layout) : value;
}

// An address just past an object keeps it, but one just before it does not. So cursor++ may make an
// object's only pointer. In a local, the scan of this thread's stack finds that.
static bool may_step_into_an_object(const StoreInst &store, const DataLayout &layout)
{
    const Value *value = store.getValueOperand();
    if (!value->getType()->isPointerTy() ||
        isa<AllocaInst>(getUnderlyingObject(store.getPointerOperand())))
        return false;
    APInt offset(layout.getIndexTypeSizeInBits(value->getType()), 0);
    value->stripAndAccumulateInBoundsConstantOffsets(layout, offset);
    return offset.isStrictlyPositive();
}

// As in count++ or cursor--. Any write in between might have been to the same place, and so might
// another thread's, if this one has synchronised with it.
static bool steps_in_place(const StoreInst &store, const DataLayout &layout)
{
    const auto *load = dyn_cast<LoadInst>(before_step(store.getValueOperand(), layout));
    if (!load || !load->isSimple() || !store.isSimple() || load->getParent() != store.getParent() ||
        load->getPointerOperand()->stripPointerCasts() !=
            store.getPointerOperand()->stripPointerCasts())
        return false;
    return std::none_of(load->getIterator(), store.getIterator(),
                        [](const Instruction &between) { return between.mayWriteToMemory(); });
}

bool Proofs::needs_barrier(const StoreInst &store) const
{
    return is_shared(store.getPointerOperand()) && may_hold_pointer(store.getValueOperand()) &&
           (!steps_in_place(store, runtime.layout) ||
            may_step_into_an_object(store, runtime.layout));
}

bool Proofs::needs_barrier(const AtomicRMWInst &update) const
{
    if (!is_shared(update.getPointerOperand()) || update.isFloatingPointOperation())
        return false;
    switch (update.getOperation()) {
    case AtomicRMWInst::Xchg:
        return may_hold_pointer(update.getValOperand());
    case AtomicRMWInst::Add: // a pointer's step looks just like a counter's
    case AtomicRMWInst::Sub:
        return update.getType()->getIntegerBitWidth() >= runtime.word->getBitWidth() ||
               !is_short_step(update.getValOperand());
    default:
        return !is_short_step(update.getValOperand());
    }
}

bool Proofs::needs_barrier(const MemTransferInst &copy) const
{
    return is_shared(copy.getRawDest()) && !is_read_only(copy.getRawSource());
}

} // namespace lull
