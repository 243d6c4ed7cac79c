// For a[k - 1000], an optimiser may keep only a + k; and for a loop, a - 1. No scan would recognise
// those. So the pointer that an address was derived from, its *base*, gets a use after that
// address's own. The register allocator then keeps it, if only on the stack.
#include "barrier.hpp"

namespace lull
{

namespace
{

enum {
    // Some CPUs reach further than this by a large step that overshoots, and a small one back.
    LONGEST_PLAIN_OFFSET = 2047
};

Value *derived_from(Value *address)
{
    if (auto *step = dyn_cast<GetElementPtrInst>(address))
        return step->getPointerOperand();
    return isa<BitCastInst>(address) || isa<FreezeInst>(address)
               ? cast<Instruction>(address)->getOperand(0)
               : nullptr;
}

Value *without_steps(Value *address)
{
    while (Value *earlier = derived_from(address))
        address = earlier;
    return address;
}

bool is_choice(const Value *value)
{
    return isa<PHINode>(value) || isa<SelectInst>(value);
}

auto alternatives(Value *choice)
{
    return drop_begin(cast<User>(choice)->operands(), isa<SelectInst>(choice));
}

// Whether no term can be split off it, and no loop counts it.
bool is_one_term(const Value *index)
{
    const auto *instruction = dyn_cast<Instruction>(index);
    switch (instruction ? instruction->getOpcode() : 0) {
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::Trunc:
    case Instruction::Freeze:
        return is_one_term(instruction->getOperand(0));
    case Instruction::Shl:
    case Instruction::Mul:
    case Instruction::AShr:
        return isa<Constant>(instruction->getOperand(1)) && is_one_term(instruction->getOperand(0));
    case Instruction::And: // as a mask, it may be found to be a no-op
    case Instruction::LShr:
    case Instruction::UDiv:
        return is_one_term(instruction->getOperand(0));
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Or:
    case Instruction::Xor:
    case Instruction::PHI:
    case Instruction::Select:
    case Instruction::PtrToInt:
        return false;
    default:
        return true;
    }
}

class Keeper
{
  public:
    Keeper(Function &function, const Runtime &runtime)
        : runtime(runtime), dominators(function), loops(dominators)
    {
    }

    void consider(Instruction &user, Value *address, bool is_accessed);
    void insert_uses();

  private:
    const Runtime &runtime;
    DominatorTree dominators;
    LoopInfo loops;
    DenseMap<Value *, Value *> bases; // of choices
    MapVector<Instruction *, SmallSetVector<Value *, 2>> uses_before;

    bool stays_inside(Value *address, bool is_final) const;
    bool is_induction(Value *choice) const;
    Value *base_of(Value *address);
    Value *make_base(Instruction &choice);
    void use_after(Instruction &user, Value *base);
};

// Whether each sum on the way is inside the object, even if the constants are added last. If more
// steps may follow, only a short one forwards is known not to be undone by them.
bool Keeper::stays_inside(Value *address, bool is_final) const
{
    Value *variable = nullptr;
    bool steps_back = false;
    uint64_t distance = 0;
    for (; derived_from(address); address = derived_from(address)) {
        auto *step = dyn_cast<GEPOperator>(address);
        if (!step)
            continue;
        const unsigned bits = runtime.layout.getIndexTypeSizeInBits(step->getType());
        MapVector<Value *, APInt> indices;
        APInt constant(bits, 0);
        if (step->getType()->isVectorTy() ||
            !step->collectOffset(runtime.layout, bits, indices, constant) ||
            (!step->isInBounds() && !step->hasAllZeroIndices()))
            return false;
        if (variable && !constant.isZero() &&
            (constant.isNegative() || !isKnownNonNegative(variable, runtime.layout)))
            return false;
        steps_back |= constant.isNegative();
        for (const auto &[index, scale] : indices) {
            if (variable || !is_one_term(index) || steps_back)
                return false;
            variable = index;
        }
        distance += constant.abs().getLimitedValue(LONGEST_PLAIN_OFFSET + 1);
    }
    return distance <= LONGEST_PLAIN_OFFSET && (is_final || !(variable || steps_back));
}

// A loop that steps a pointer may be made to step another in its place.
bool Keeper::is_induction(Value *choice) const
{
    auto *phi = dyn_cast<PHINode>(choice);
    const Loop *loop = phi ? loops.getLoopFor(phi->getParent()) : nullptr;
    return loop && loop->getHeader() == phi->getParent() &&
           all_of(phi->incoming_values(), [&](const Use &value) {
               return !loop->contains(phi->getIncomingBlock(value)) || without_steps(value) == phi;
           });
}

// The same choice, among the bases of its alternatives.
Value *Keeper::make_base(Instruction &choice)
{
    Instruction *base = choice.clone();
    base->insertBefore(&choice);
    bases[&choice] = bases[base] = base;
    for (Use &alternative : alternatives(base)) {
        Value *earlier = base_of(alternative);
        if (earlier->getType() != base->getType()) {
            auto *phi = dyn_cast<PHINode>(base);
            // Two edges from one block must bring the same value.
            const int first = phi ? phi->getBasicBlockIndex(phi->getIncomingBlock(alternative)) : 0;
            earlier =
                phi && unsigned(first) != alternative.getOperandNo()
                    ? phi->getIncomingValue(first)
                    : IRBuilder<>(phi ? phi->getIncomingBlock(alternative)->getTerminator() : base)
                          .CreatePointerCast(earlier, base->getType());
        }
        alternative.set(earlier);
    }
    return base;
}

Value *Keeper::base_of(Value *address)
{
    Value *root = without_steps(address);
    if (!is_choice(root) || root->getType()->isVectorTy())
        return root;
    if (Value *known = bases.lookup(root))
        return known;

    SmallSetVector<Value *, 8> choices;
    SmallSetVector<Value *, 4> origins;
    bool may_stray = false;
    choices.insert(root);
    for (size_t i = 0; i < choices.size(); i++) {
        may_stray |= is_induction(choices[i]);
        for (Value *alternative : alternatives(choices[i])) {
            Value *earlier = without_steps(alternative);
            may_stray |= !stays_inside(alternative, false);
            if (is_choice(earlier))
                choices.insert(earlier);
            else
                origins.insert(earlier);
        }
    }
    if (!may_stray)
        return bases[root] = root;
    if (origins.size() == 1 && dominators.dominates(origins.front(), cast<Instruction>(root)))
        return bases[root] = origins.front();
    return make_base(*cast<Instruction>(root));
}

// As late as costs nothing: at the ways out of each loop in which the base stays the same; or else
// before the next call, which would have to preserve it.
void Keeper::use_after(Instruction &user, Value *base)
{
    SmallVector<BasicBlock *, 4> exits;
    for (Loop *loop = loops.getLoopFor(user.getParent()); loop && loop->isLoopInvariant(base);
         loop = loop->getParentLoop()) {
        SmallVector<BasicBlock *, 4> found;
        loop->getUniqueExitBlocks(found);
        erase_if(found, [&](BasicBlock *exit) {
            const auto start = exit->getFirstInsertionPt();
            return start == exit->end() || !dominators.dominates(base, &*start);
        });
        if (!found.empty()) // any one will do, as it can be reached from all of the loop
            exits.assign(1, found.front());
    }
    if (!exits.empty()) {
        uses_before[&*exits.front()->getFirstInsertionPt()].insert(base);
        return;
    }
    Instruction *next = &user;
    while (!next->isTerminator() && (!isa<CallBase>(next) || isa<DbgInfoIntrinsic>(next)))
        next = next->getNextNode();
    if (next == &user && user.mayReadOrWriteMemory() && isa<IntrinsicInst>(user))
        next = user.getNextNode();
    uses_before[next].insert(base);
}

void Keeper::consider(Instruction &user, Value *address, bool is_accessed)
{
    if (!address->getType()->isPtrOrPtrVectorTy() ||
        !dominators.isReachableFromEntry(user.getParent()))
        return;
    Value *base = base_of(address);
    if (isa<Constant>(base) || isa<AllocaInst>(base) || base->getType()->isVectorTy() ||
        (base == without_steps(address) && stays_inside(address, true)))
        return;
    if (is_accessed) {
        use_after(user, base);
    } else if (!address->getType()->isVectorTy()) {
        // It is handed on. Once it is whole, it can stand for its object by itself.
        uses_before[&user].insert(address);
        uses_before[&user].insert(base);
    }
}

// One at a time, so that no CPU runs out of registers.
void Keeper::insert_uses()
{
    for (auto &[next, values] : uses_before) {
        IRBuilder<> at(next);
        for (Value *value : values)
            fence(at, value);
    }
}

} // namespace

void keep_bases_in_sight(Function &function, const Runtime &runtime)
{
    SmallVector<Instruction *, 0> users;
    for (Instruction &instruction : instructions(function)) {
        const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
        if (intrinsic ? instruction.mayReadOrWriteMemory() && !intrinsic->isAssumeLikeIntrinsic()
                      : instruction.mayReadOrWriteMemory() || isa<CallBase>(instruction) ||
                            isa<ReturnInst>(instruction))
            users.push_back(&instruction);
    }
    Keeper keeper(function, runtime);
    for (Instruction *user : users) {
        for (Use &operand : user->operands()) {
            const bool is_handed_on = isa<StoreInst>(user)
                                          ? operand.getOperandNo() == 0
                                          : isa<ReturnInst>(user) || isa<CallBase>(user);
            keeper.consider(*user, operand, !is_handed_on || isa<IntrinsicInst>(user));
        }
    }
    keeper.insert_uses();
}

} // namespace lull
