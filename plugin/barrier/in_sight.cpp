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

// Nothing can be split off it, and no loop counts it.
bool is_opaque(const Value *index)
{
    while (isa<ZExtInst>(index) || isa<SExtInst>(index))
        index = cast<Instruction>(index)->getOperand(0);
    return isa<LoadInst>(index) || isa<Argument>(index) || isa<CallBase>(index);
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

    bool stays_inside(Value *address) const;
    Value *base_of(Value *address);
    Value *make_base(Instruction &choice);
    void use_after(Instruction &user, Value *base);
};

// Whether each sum on the way from where the steps begin is inside the object, in any order.
bool Keeper::stays_inside(Value *address) const
{
    unsigned variables = 0;
    uint64_t distance = 0;
    for (; derived_from(address); address = derived_from(address)) {
        auto *step = dyn_cast<GEPOperator>(address);
        if (!step)
            continue;
        const unsigned bits = runtime.layout.getIndexTypeSizeInBits(step->getType());
        MapVector<Value *, APInt> indices;
        APInt constant(bits, 0);
        if (!step->isInBounds() || step->getType()->isVectorTy() ||
            !step->collectOffset(runtime.layout, bits, indices, constant) ||
            !all_of(indices, [](const auto &index) { return is_opaque(index.first); }))
            return false;
        variables += indices.size();
        distance += constant.abs().getLimitedValue(LONGEST_PLAIN_OFFSET + 1);
    }
    return variables ? variables == 1 && !distance : distance <= LONGEST_PLAIN_OFFSET;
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
    bool has_steps = false;
    choices.insert(root);
    for (size_t i = 0; i < choices.size(); i++) {
        for (Value *alternative : alternatives(choices[i])) {
            Value *earlier = without_steps(alternative);
            has_steps |= earlier != alternative->stripPointerCasts();
            if (is_choice(earlier))
                choices.insert(earlier);
            else
                origins.insert(earlier);
        }
    }
    if (!has_steps)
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
        (base == without_steps(address) && stays_inside(address)))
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
