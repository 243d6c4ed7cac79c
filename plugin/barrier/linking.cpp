// What a file that has been through the pass tells Lull by being linked: that there is code with
// the barrier, which blocks are that code's, and which variables. So a program that is built
// without the plugin has none of the code for that, nor any test for it.
#include "barrier.hpp"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace lull
{

namespace
{

// Weak functions of the library, and what takes their place. Each letter is a pointer, an integer
// or nothing, for the result and then each parameter.
const struct Override {
    const char *name;
    const char *type;
    const char *replacement;
} core_overrides[] =
    {
        {"lull_look_last", "v", "lull_last_pause"},
        {"lull_strict_apply", "v", "lull_strict_apply_with_plugin"},
        {"lull_extend_unbarriered", "vpp", "lull_extend_with_last_pause"},
},
  malloc_overrides[] = {
      {"lull_malloc_quickly", "pip", "lull_malloc_slowly"},
      {"lull_malloc_for", "ppii", "lull_library_malloc_for"},
      {"lull_malloc_resize", "pppi", "lull_library_malloc_resize"},
      {"lull_malloc_release", "vp", "lull_library_malloc_release"},
};

enum {
    LEAST_LISTED_BYTES = 64 // scanning anything shorter is as quick as leaving it out
};

Function *declare(const Runtime &runtime, StringRef name, StringRef letters)
{
    SmallVector<Type *, 4> types;
    for (const char letter : letters)
        types.push_back(letter == 'p'   ? runtime.pointer
                        : letter == 'i' ? runtime.word
                                        : Type::getVoidTy(runtime.module.getContext()));
    FunctionCallee callee = runtime.declare(name, types[0], ArrayRef<Type *>(types).drop_front());
    return cast<Function>(callee.getCallee()->stripPointerCasts());
}

// Only the first replacement is sure to be in the link: the others belong to layers, or to a plan.
void override_weak(const Runtime &runtime, const Override &each)
{
    Function *replacement = declare(runtime, each.replacement, each.type);
    if (&each != core_overrides && replacement->isDeclaration() && replacement->use_empty())
        replacement->setLinkage(GlobalValue::ExternalWeakLinkage);
    forward_to(define_in_each_file(*replacement, each.name, GlobalValue::ExternalLinkage),
               *replacement);
}

// The malloc layer defines the new name. Without that layer, this weak one stands.
void rename_allocator(const Runtime &runtime, StringRef name, unsigned parameters)
{
    Function *usual = runtime.module.getFunction(name);
    if (!usual || !usual->isDeclaration() || usual->use_empty() || usual->arg_size() != parameters)
        return;
    Function &own = define_in_each_file(*usual, "lull_own_" + name, GlobalValue::WeakAnyLinkage);
    rename_own_calls(*usual, own);
    forward_to(own, *usual);
}

// Each entry has a section of its own, which linkers drop with the variable, and sort by it.
GlobalVariable *list_variable(const Runtime &runtime, GlobalVariable &variable, uint64_t size)
{
    StructType *type = StructType::get(runtime.word, runtime.word);
    auto *entry = new GlobalVariable(runtime.module, type, true, GlobalValue::PrivateLinkage,
                                     nullptr, "lull.listed");
    Constant *offset = ConstantExpr::getSub(ConstantExpr::getPtrToInt(&variable, runtime.word),
                                            ConstantExpr::getPtrToInt(entry, runtime.word));
    entry->setInitializer(ConstantStruct::get(type, offset, ConstantInt::get(runtime.word, size)));
    entry->setSection("lull_statics");
    entry->setAlignment(Align(runtime.word_bytes));
    entry->setComdat(variable.getComdat());
    entry->setMetadata(LLVMContext::MD_associated,
                       MDNode::get(variable.getContext(), ValueAsMetadata::get(&variable)));
    return entry;
}

// Not one that another file's may replace.
bool is_listable(const GlobalVariable &variable)
{
    return !variable.isDeclarationForLinker() && !variable.isConstant() &&
           !variable.isThreadLocal() && variable.isDSOLocal() && !variable.isInterposable() &&
           !variable.hasAppendingLinkage() && !variable.getAddressSpace() &&
           !variable.isExternallyInitialized();
}

// Being used keeps the code generator from merging a variable with its neighbours.
void list_statics(const Runtime &runtime)
{
    SmallVector<GlobalValue *, 16> used;
    for (GlobalVariable &variable : runtime.module.globals()) {
        if (is_listable(variable) &&
            runtime.layout.getTypeAllocSize(variable.getValueType()) >= LEAST_LISTED_BYTES)
            used.push_back(&variable);
    }
    for (size_t i = 0, count = used.size(); i < count; i++) {
        auto &variable = *cast<GlobalVariable>(used[i]);
        used.push_back(list_variable(runtime, variable,
                                     runtime.layout.getTypeAllocSize(variable.getValueType())));
    }
    appendToCompilerUsed(runtime.module, used);
}

} // namespace

bool is_in_a_process(const Module &module)
{
    return Triple(module.getTargetTriple()).isOSLinux();
}

Function &define_in_each_file(const Function &like, const Twine &name,
                              GlobalValue::LinkageTypes linkage)
{
    Module &module = *const_cast<Module *>(like.getParent());
    Function *function = module.getFunction(name.str());
    if (!function) {
        function = Function::Create(like.getFunctionType(), linkage, name, module);
        function->setAttributes(like.getAttributes().removeFnAttributes(module.getContext()));
        function->setCallingConv(like.getCallingConv());
    }
    function->setLinkage(linkage);
    function->setComdat(module.getOrInsertComdat(function->getName()));
    inherit_attributes(*function);
    function->addFnAttr(Attribute::OptimizeForSize);
    if (like.doesNotThrow())
        function->setDoesNotThrow();
    return *function;
}

void forward_to(Function &from, Function &to)
{
    IRBuilder<> at(BasicBlock::Create(from.getContext(), "", &from));
    SmallVector<Value *, 4> arguments;
    for (Argument &argument : from.args())
        arguments.push_back(&argument);
    CallInst *call = at.CreateCall(&to, arguments);
    call->setAttributes(to.getAttributes().removeFnAttributes(from.getContext()));
    call->setCallingConv(to.getCallingConv());
    call->setTailCall();
    if (from.getReturnType()->isVoidTy())
        at.CreateRetVoid();
    else
        at.CreateRet(call);
}

void replace_outside_exempt(Function &function, Constant &replacement)
{
    function.replaceUsesWithIf(&replacement, [](Use &use) {
        const auto *instruction = dyn_cast<Instruction>(use.getUser());
        return !instruction || !is_exempt(*instruction->getFunction());
    });
}

// An allocator's address may go to a library, whose blocks must not pass for the program's.
void rename_own_calls(Function &allocator, Constant &replacement)
{
    allocator.replaceUsesWithIf(&replacement, [](Use &use) {
        const auto *call = dyn_cast<CallBase>(use.getUser());
        return call && call->isCallee(&use) && !is_exempt(*call->getFunction());
    });
}

void meet_libraries(const Runtime &runtime)
{
    const Function *done = runtime.module.getFunction(core_overrides->name);
    if (done && !done->isDeclaration())
        return;
    guard_library_calls(runtime);
    for (const Override &each : core_overrides)
        override_weak(runtime, each);
    if (!is_in_a_process(runtime.module)) {
        rename_allocator(runtime, "malloc", 1);
        rename_allocator(runtime, "calloc", 2);
        rename_allocator(runtime, "realloc", 2);
        for (const Override &each : malloc_overrides)
            override_weak(runtime, each);
    }
    if (Triple(runtime.module.getTargetTriple()).isOSBinFormatELF())
        list_statics(runtime);
}

} // namespace lull
