// The parts of the pass. Each comment names the file that has what follows it.
#ifndef LULL_PLUGIN_BARRIER_HPP
#define LULL_PLUGIN_BARRIER_HPP

#include "precompiled.hpp"
#include "settings.hpp"

namespace lull
{

using namespace llvm;

// runtime.cpp: what inserted code refers to, as <lull/plugin.h> declares it.
struct Runtime {
    Module &module;
    const DataLayout &layout;
    IntegerType *const word;
    PointerType *const pointer;
    const unsigned word_bytes;

    explicit Runtime(Module &module);
    Value *is_barrier_on(IRBuilder<> &at) const;
    FunctionCallee declare(StringRef name, Type *result, ArrayRef<Type *> parameters) const;

    // Each argument is a pointer or a word.
    CallInst *call(IRBuilder<> &at, StringRef name, ArrayRef<Value *> arguments) const;
};

// The weights for a branch on the flag.
MDNode *seldom(const Function &function);

// No code, but no access moves across it, and the values are in registers there.
void fence(IRBuilder<> &at, ArrayRef<Value *> in_sight = {});

// exempt.cpp: before any optimisation, finds the functions that are to get no barrier.
void find_exempt_functions(Module &module);
bool is_exempt(const Function &function);

// assembly.cpp
void warn_about_assembly(Function &function);

// proofs.cpp: why a store may go without a barrier.
class Proofs
{
  public:
    // Before the function is changed: the barrier's own calls would make its locals escape.
    Proofs(Function &function, const Runtime &runtime);

    // Whether memory there could hold a pointer that anyone but this thread reads.
    bool is_shared(const Value *place) const;

    bool needs_barrier(const StoreInst &store) const;
    bool needs_barrier(const AtomicRMWInst &update) const;
    bool needs_barrier(const MemTransferInst &copy) const;
    bool may_hold_pointer(const Value *value) const;

  private:
    const Runtime &runtime;
    SmallPtrSet<const Value *, 16> private_locals;
};

// Whether a collection that moves an object may rewrite a pointer there.
bool may_be_updated(const Value *place);

// calls.cpp: structs that are passed or returned by value. It comes before the proofs.
void guard_structs_in_calls(Function &function, const Runtime &runtime);
bool is_in_a_frame(const Value *place);

// copies.cpp: memcpy and its kin, first as functions and then as the compiler's own copies.
void redirect_copy_functions(const Runtime &runtime);
void rewrite_copies(Function &function, const Runtime &runtime, const Proofs &proofs);
bool is_copy_function(const Function &function);
void inherit_attributes(Function &wrapper);

// linking.cpp: everything to do with code that has no barrier. It comes before the barriers go in.
void meet_libraries(const Runtime &runtime);
bool is_in_a_process(const Module &module);

// A function of which the linker keeps one, with no body yet; and a body that only calls another.
Function &define_in_each_file(const Function &like, const Twine &name,
                              GlobalValue::LinkageTypes linkage);
void forward_to(Function &from, Function &to);
void replace_outside_exempt(Function &function, Constant &replacement);
void rename_own_calls(Function &allocator, Constant &replacement);

// library.cpp
void guard_library_calls(const Runtime &runtime);

// writes.cpp: one description for every way to write memory.
struct Write {
    Value *to;
    Value *value; // what was written; or null, and then these two say where to look:
    Value *size = nullptr;
    Value *source = nullptr; // keeps the pointers in sight meanwhile; may be null
    bool may_be_device = false;
    bool is_in_one_word = false;
};
using Writes = SmallVector<Write, 4>;

// Adds what `instruction` writes and may need a barrier. Any code for that goes before `next`.
void describe_writes(Instruction &instruction, Instruction &next, const Runtime &runtime,
                     const Proofs &proofs, Writes &writes);
Value *size_in_bytes(IRBuilder<> &at, Type *type, const Runtime &runtime);
void describe_arguments(Function &function, const Runtime &runtime, const Proofs &proofs,
                        Writes &writes);

// stores.cpp. The first goes before anything that splits a block.
void gather_locals(Function &function);
Instruction *after_locals(Function &function);
Instruction *successor_of(Instruction &instruction);
void insert_barriers(Function &function, const Runtime &runtime, const Proofs &proofs);

// in_sight.cpp
void keep_bases_in_sight(Function &function, const Runtime &runtime);

// coverage.cpp: leaves the record that the check of an image reads.
void record_coverage(Function &function);
bool is_covered(const Function &function);

} // namespace lull

#endif
