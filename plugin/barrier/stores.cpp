// Follows stores with what LULL_STORE does: a test of the flag, and a call if it is set. The values
// are that call's arguments, so they stay in the thread's context until they are shaded. That is
// also why a run of stores can share one test.
#include "barrier.hpp"

namespace lull
{

namespace
{

enum {
    MOST_SHARING_A_TEST = 4 // each holds a register or two until then
};

class Inserter
{
  public:
    Inserter(Function &function, const Runtime &runtime) : function(function), runtime(runtime)
    {
    }

    Writes pending;

    void flush_before(Instruction &next, const DebugLoc &where);

  private:
    Function &function;
    const Runtime &runtime;
    DenseMap<Type *, AllocaInst *> spills;

    Value *as_integer(IRBuilder<> &at, Value *value) const;
    void report_value(IRBuilder<> &at, Value *to, Value *value);
    void report(IRBuilder<> &at, const Write &write);
};

// Null for a value that is not one or two whole words.
Value *Inserter::as_integer(IRBuilder<> &at, Value *value) const
{
    Type *type = value->getType();
    if (!type->isSingleValueType() || isa<ScalableVectorType>(type))
        return nullptr;
    const uint64_t bits = runtime.layout.getTypeSizeInBits(type).getKnownMinValue();
    if (bits != runtime.word->getBitWidth() && bits != 2 * runtime.word->getBitWidth())
        return nullptr;
    if (type->isPtrOrPtrVectorTy())
        value = at.CreatePtrToInt(value, runtime.layout.getIntPtrType(type));
    return at.CreateBitCast(value, bits == runtime.word->getBitWidth()
                                       ? static_cast<Type *>(runtime.word)
                                       : FixedVectorType::get(runtime.word, 2));
}

void Inserter::report_value(IRBuilder<> &at, Value *to, Value *value)
{
    if (Value *words = as_integer(at, value)) {
        if (words->getType() == runtime.word)
            runtime.call(at, "lull_stored_word", {to, words});
        else
            runtime.call(at, "lull_stored_pair",
                         {to, at.CreateExtractElement(words, uint64_t(0)),
                          at.CreateExtractElement(words, 1)});
        return;
    }
    Type *type = value->getType();
    const Align align(runtime.word_bytes);
    AllocaInst *&spill = spills[type];
    if (!spill) {
        spill = IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(type);
        spill->setAlignment(align);
    }
    at.CreateAlignedStore(value, spill, align);
    runtime.call(at, "lull_stored_words", {to, spill, size_in_bytes(at, type, runtime)});
}

void Inserter::report(IRBuilder<> &at, const Write &write)
{
    if (write.value) {
        report_value(at, write.to, write.value);
        return;
    }
    Value *source = write.source;
    if (!source || !source->getType()->isIntOrPtrTy())
        source = UndefValue::get(runtime.pointer);
    else if (!source->getType()->isPointerTy())
        source = at.CreateIntToPtr(source, runtime.pointer);
    if (write.may_be_device)
        runtime.call(at, "lull_stored_volatile", {write.to, write.size, source});
    else if (write.is_in_one_word)
        runtime.call(at, "lull_stored_piece", {write.to, source});
    else
        runtime.call(at, "lull_stored_bytes", {write.to, write.size, source});
}

void Inserter::flush_before(Instruction &next, const DebugLoc &where)
{
    if (pending.empty())
        return;
    IRBuilder<> at(&next);
    at.SetCurrentDebugLocation(where);
    at.SetInsertPoint(
        SplitBlockAndInsertIfThen(runtime.is_barrier_on(at), &next, false, seldom(function)));
    at.SetCurrentDebugLocation(where);
    for (const Write &write : pending)
        report(at, write);
    pending.clear();
}

// A marker on another CPU that reads the pointer must also see the birth of its object.
void release(Instruction &write, const Runtime &runtime)
{
    auto *store = dyn_cast<StoreInst>(&write);
    Type *type = store ? store->getValueOperand()->getType() : nullptr;
    if (store && (type == runtime.word || type->isPointerTy()) &&
        store->getAlign() >= runtime.word_bytes) {
        const bool is_released = isReleaseOrStronger(store->getOrdering());
        store->setAtomic(is_released ? store->getOrdering() : AtomicOrdering::Release);
    } else {
        IRBuilder<>(&write).CreateFence(AtomicOrdering::Release);
    }
}

// If the flag were read first, marking could start and pass the slot between the two.
void keep_before_the_test(Instruction &write, Instruction &next)
{
    if (auto *store = dyn_cast<StoreInst>(&write)) {
        store->setVolatile(true);
    } else {
        IRBuilder<> at(&next);
        fence(at);
    }
}

bool may_come_between(const Instruction &instruction)
{
    if (instruction.isTerminator() || instruction.isAtomic() || instruction.isVolatile())
        return false;
    return !isa<CallBase>(instruction) || isa<DbgInfoIntrinsic>(instruction);
}

} // namespace

// Where to go on after an instruction that may write.
Instruction *successor_of(Instruction &instruction)
{
    if (!instruction.mayWriteToMemory())
        return nullptr;
    if (auto *invoke = dyn_cast<InvokeInst>(&instruction)) {
        BasicBlock *normal = invoke->getNormalDest();
        if (!normal->getSinglePredecessor())
            normal = SplitEdge(invoke->getParent(), normal);
        return &*normal->getFirstInsertionPt();
    }
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call && call->isMustTailCall() ? nullptr : instruction.getNextNode();
}

Instruction *after_locals(Function &function)
{
    BasicBlock::iterator start = function.getEntryBlock().begin();
    while (isa<AllocaInst>(start))
        ++start;
    return &*start;
}

// One that came to lie outside the first block would grow the stack each time that it is met.
void gather_locals(Function &function)
{
    Instruction *start = after_locals(function);
    for (Instruction &instruction :
         make_early_inc_range(make_range(start->getIterator(), function.getEntryBlock().end()))) {
        auto *local = dyn_cast<AllocaInst>(&instruction);
        if (local && local->isStaticAlloca())
            local->moveBefore(start);
    }
}

void insert_barriers(Function &function, const Runtime &runtime, const Proofs &proofs)
{
    SmallVector<Instruction *, 0> original;
    for (Instruction &instruction : instructions(function))
        original.push_back(&instruction);
    Instruction *start = after_locals(function);

    Inserter inserter(function, runtime);
    describe_arguments(function, runtime, proofs, inserter.pending);
    inserter.flush_before(*start, start->getDebugLoc());

    DebugLoc where;
    for (Instruction *instruction : original) {
        const bool is_plain = may_come_between(*instruction);
        if (!is_plain)
            inserter.flush_before(*instruction, where);
        Instruction *next = successor_of(*instruction);
        const size_t before = inserter.pending.size();
        if (next)
            describe_writes(*instruction, *next, runtime, proofs, inserter.pending);
        if (inserter.pending.size() == before)
            continue;
        where = instruction->getDebugLoc();
        keep_before_the_test(*instruction, *next);
        if (settings.several_cpus)
            release(*instruction, runtime);
        // What is read back counts on its source, which the next store may change.
        if (!is_plain || !inserter.pending.back().value ||
            inserter.pending.size() >= MOST_SHARING_A_TEST)
            inserter.flush_before(*next, where);
    }
}

} // namespace lull
