// The C library has no barrier. It may write pointers into its own statics and blocks, which the
// last pause looks at; see gc/features/last_pause.c. These are its functions that write them
// anywhere else, in picolibc, newlib and glibc, and what is done at each call.
#include "barrier.hpp"

namespace lull
{

namespace
{

// A signature has a letter for each parameter. It must fit, as a program may have a getline of its
// own. These only describe:
//
//   p  a pointer       i  an integer       ?  either       ~  as many as it takes
//
// and these are pointers that need something:
//
//   S  to one pointer. The call gets a copy on the stack, and an ordinary store puts that back.
//   A  the same, and a new block in it is the program's from then on
//   L  to a struct, which is lent to the library for the call
//   G  to a struct or a pointer, which is lent for good
//   T  to picolibc's block of thread-local data, likewise
//   V  to as many pointers as the parameter before says, which the library reorders and keeps
//   C  to a ucontext_t, whose stack is lent for good
//   K  itself is stored, or one into the same object
//   F  to what the call fills with as many bytes as it returns
//   I  the same, with items of the size that the third parameter from the end gives
//   B  the same, with no more bytes than the last parameter gives
//
// After `>`, A says that the result is the program's block.
enum Where {
    ANYWHERE,
    IN_FIRMWARE, // in a process, the library's blocks are not Lull's
    IN_A_PROCESS // in firmware, the last pause sees the library's statics
};

struct Rule {
    Where where;
    const char *signature;
    const char *names;
};

const Rule rules[] = {
    {ANYWHERE, "pS", "strtod strtof strtold wcstod wcstof wcstold"},
    {ANYWHERE, "pSi",
     "strtol strtoll strtoul strtoull strtoimax strtoumax strtoq strtouq "
     "wcstol wcstoll wcstoul wcstoull wcstoimax wcstoumax wcstoq wcstouq"},
    {IN_A_PROCESS, "pS", "strtof32 strtof64 strtof128 strtof32x strtof64x"},
    {ANYWHERE, "ppS", "strtok_r wcstok"},
    {ANYWHERE, "Sp", "strsep"},
    {ANYWHERE, "SpS", "getsubopt"},
    {ANYWHERE, "pSip", "mbsrtowcs wcsrtombs"},
    {ANYWHERE, "pSiip", "mbsnrtowcs wcsnrtombs"},
    {IN_A_PROCESS, "pSi~", "mbsrtowcs_chk wcsrtombs_chk mbsnrtowcs_chk wcsnrtombs_chk"},
    {ANYWHERE, "?SpSp", "iconv"},
    {ANYWHERE, "Kip", "argz_extract"},
    {ANYWHERE, "BKii", "memccpy"},
    {ANYWHERE, "iV~", "getopt getopt_long getopt_long_only posix_getopt"},
    {ANYWHERE, "iVpL", "getopt_r"},
    {ANYWHERE, "iVpppL", "getopt_long_r getopt_long_only_r"},

    {ANYWHERE, "L", "setjmp _setjmp getcontext"},
    {ANYWHERE, "Li", "sigsetjmp"},
    {ANYWHERE, "Lp", "swapcontext"},
    {IN_A_PROCESS, "C~", "makecontext"},

    // A pointer that was sent to oneself, through a pipe, a queue or a file.
    {ANYWHERE, "iFi~", "read read_chk pread pread64 pread_chk pread64_chk"},
    {ANYWHERE, "iFii~", "recv recv_chk recvfrom recvfrom_chk"},
    {ANYWHERE, "?Fip~", "mq_receive mq_timedreceive"},
    {ANYWHERE, "Iiip", "fread fread_unlocked"},
    {ANYWHERE, "Iiiip", "fread_chk fread_unlocked_chk"},
    {IN_A_PROCESS, "iLii~", "epoll_wait epoll_pwait"},
    {ANYWHERE, "?S", "pthread_join pthread_tryjoin_np GC_pthread_join"},
    {ANYWHERE, "?Sp", "pthread_timedjoin_np"},

    {ANYWHERE, "Sii", "GC_posix_memalign"},
    {ANYWHERE, "ppppS",
     "GC_register_finalizer GC_register_finalizer_ignore_self GC_register_finalizer_no_order"},

    {IN_FIRMWARE, "Aii", "posix_memalign"},
    {IN_FIRMWARE, "Ap~", "asprintf asiprintf vasprintf vasiprintf"},
    {IN_FIRMWARE, "App", "getline"},
    {IN_FIRMWARE, "Apip", "getdelim"},
    {IN_FIRMWARE, "p>A", "strdup wcsdup"},
    {IN_FIRMWARE, "pi>A", "strndup reallocf"},
    {IN_FIRMWARE, "i>A", "valloc pvalloc"},
    {IN_FIRMWARE, "ii>A", "memalign aligned_alloc"},
    {IN_FIRMWARE, "pii>A", "reallocarray"},
    {IN_FIRMWARE, "Ap~",
     "argz_add argz_add_sep argz_append argz_delete argz_insert argz_replace "
     "envz_add envz_merge envz_remove envz_strip"},
    {IN_FIRMWARE, "pAp", "argz_create"},
    {IN_FIRMWARE, "piAp", "argz_create_sep"},
    {IN_FIRMWARE, "pSp", "tsearch tdelete"},
    {IN_FIRMWARE, "iL", "hcreate_r"},
    {IN_FIRMWARE, "~iSp", "hsearch_r"},
    {IN_FIRMWARE, "Lpi", "regcomp"},
    {IN_FIRMWARE, "Gp", "open_memstream open_wmemstream"},
    {IN_FIRMWARE, "Gp~", "setvbuf setbuf setbuffer"},
    {IN_FIRMWARE, "G", "setlinebuf"},
    {IN_FIRMWARE, "T", "_init_tls"},
    {IN_FIRMWARE, "G~", "xdrmem_create xdrrec_create xdrstdio_create"},
    {IN_FIRMWARE, "pS~", "xdr_string xdr_wrapstring xdr_bytes xdr_array xdr_reference xdr_pointer"},
    {IN_FIRMWARE, "pL", "xdr_netobj"},

    {IN_A_PROCESS, "Kp", "strtok"},
    {IN_A_PROCESS, "K", "setstate"},
    {IN_A_PROCESS, "Kii", "openlog"},
    {IN_A_PROCESS, "iKi", "initstate"},
    {IN_A_PROCESS, "iKip", "initstate_r"},
    {IN_A_PROCESS, "Kp", "setstate_r"},
    {IN_A_PROCESS, "pK~", "setvbuf setbuf setbuffer on_exit cxa_atexit"},
    {IN_A_PROCESS, "?KKiS", "getpwnam_r getpwuid_r getgrnam_r getgrgid_r fgetpwent_r fgetgrent_r"},
    {IN_A_PROCESS, "KKiS~", "getpwent_r getgrent_r gethostent_r getservent_r getprotoent_r"},
    {IN_A_PROCESS, "?KKiS~", "gethostbyname_r getprotobyname_r getprotobynumber_r getspnam_r"},
    {IN_A_PROCESS, "??KKiS~", "gethostbyname2_r getservbyname_r getservbyport_r"},
    {IN_A_PROCESS, "piiKKiSp", "gethostbyaddr_r"},
    {IN_A_PROCESS, "ppKi", "getmntent_r"},
    {ANYWHERE, "pKS", "readdir_r readdir64_r"},
};

// These move the caller's pointers about, so Lull has its own.
const struct {
    const char *name;
    const char *signature;
    const char *replacement;
    void (*replace)(Function &, Constant &) = replace_outside_exempt;
} replaced[] = {
    {"qsort", "piip", "lull_qsort"},
    {"qsort_r", "piipp", "lull_qsort_r"},
    {"__bsd_qsort_r", "piipp", "lull_bsd_qsort_r"},
    {"lsearch", "pppip", "lull_lsearch"},
    {"insque", "pp", "lull_insque"},
    {"remque", "p", "lull_remque"},
    {"lull_malloc_for", "pii", "lull_own_malloc_for", rename_own_calls},
};

enum {
    STRUCT_WORDS = 128, // more than there are up to the last pointer of any that is lent
    REENT_WORDS = 288,
    WORDS_BEFORE_STACK = 2 // in a ucontext_t
};

// The signature with a letter for each parameter, or nothing if it does not fit.
std::string fit(StringRef signature, const Function &function)
{
    const auto [parameters, result] = signature.split('>');
    std::string letters = parameters.str();
    const size_t rest = letters.find('~');
    if (rest != std::string::npos && letters.size() - 1 <= function.arg_size())
        letters.replace(rest, 1, function.arg_size() + 1 - letters.size(), '?');
    if (letters.size() != function.arg_size() ||
        (!result.empty() && !function.getReturnType()->isPointerTy()))
        return "";
    for (const Argument &argument : function.args()) {
        const char letter = letters[argument.getArgNo()];
        Type *type = argument.getType();
        if (letter != '?' && !(letter == 'i' ? type->isIntegerTy() : type->isPointerTy()))
            return "";
        if ((letter == 'F' || letter == 'I') && !function.getReturnType()->isIntegerTy())
            return "";
    }
    return letters + result.str();
}

std::string signature_by_name(StringRef name, StringRef before, StringRef after,
                              const Function &function)
{
    const Where here = is_in_a_process(*function.getParent()) ? IN_A_PROCESS : IN_FIRMWARE;
    for (const Rule &rule : rules) {
        const std::string names = std::string(" ") + rule.names + " ";
        if ((rule.where == ANYWHERE || rule.where == here) &&
            names.find((" " + name + " ").str()) != std::string::npos)
            return fit((before + rule.signature + after).str(), function);
    }
    return "";
}

// Each library has other names for many: with a locale, with newlib's state, or for a standard.
std::string signature_of(const Function &function)
{
    StringRef name = function.getName();
    if (!name.consume_front("__isoc23_"))
        name.consume_front("__");
    std::string signature = signature_by_name(name, "", "", function);
    if (signature.empty() && name.take_back(2) == "_l")
        signature = signature_by_name(name.drop_back(2), "", "?", function);
    if (signature.empty() && name.take_front(1) == "_" && name.take_back(2) == "_r")
        signature = signature_by_name(name.drop_front(1).drop_back(2), "p", "", function);
    return signature;
}

// The last pause sees the stack of a thread that has run.
bool is_own_or_null(const Value *pointer)
{
    return isa<ConstantPointerNull>(pointer) || isa<AllocaInst>(getUnderlyingObject(pointer));
}

Instruction *point_after(CallBase &call)
{
    if (auto *invoke = dyn_cast<InvokeInst>(&call))
        return &*SplitEdge(call.getParent(), invoke->getNormalDest())->getFirstInsertionPt();
    cast<CallInst>(call).setTailCallKind(CallInst::TCK_None);
    return call.getNextNode();
}

struct Site {
    const Runtime &runtime;
    CallBase &call;
    IRBuilder<> before;
    IRBuilder<> after;

    Site(const Runtime &runtime, CallBase &call)
        : runtime(runtime), call(call), before(&call), after(point_after(call))
    {
        after.SetCurrentDebugLocation(call.getDebugLoc());
    }

    Value *words(uint64_t count) const
    {
        return ConstantInt::get(runtime.word, count * runtime.word_bytes);
    }

    Value *from_end(unsigned place) const
    {
        return call.getArgOperand(call.arg_size() - place);
    }

    void pass_copy_of_slot(unsigned number, bool adopts);
    void lend_stack(Value *context);
    void lend_thread_locals(Value *block);
    void report_filled(Value *start, Value *count, Value *size);
    void apply(char letter, unsigned number);
};

// A null slot stays null. A block that the call did not put there may be anybody's.
void Site::pass_copy_of_slot(unsigned number, bool adopts)
{
    Value *given = call.getArgOperand(number);
    PointerType *slot_type = PointerType::getUnqual(runtime.pointer);
    Value *slot = before.CreatePointerCast(given, slot_type);
    Value *copy = slot;
    if (!is_own_or_null(given)) {
        copy =
            IRBuilder<>(&call.getFunction()->getEntryBlock().front()).CreateAlloca(runtime.pointer);
        Value *is_null = before.CreateIsNull(slot);
        call.setArgOperand(number, before.CreatePointerCast(
                                       before.CreateSelect(is_null, slot, copy), given->getType()));
        call.removeParamAttr(number, Attribute::Dereferenceable);
        call.removeParamAttr(number, Attribute::DereferenceableOrNull);
        slot = before.CreateSelect(is_null, copy, slot);
    } else if (!adopts || isa<ConstantPointerNull>(given)) {
        return;
    }
    Value *old = before.CreateLoad(runtime.pointer, slot, true);
    if (copy != slot)
        before.CreateStore(old, copy);
    Value *now = after.CreateLoad(runtime.pointer, copy);
    if (copy != slot)
        after.CreateStore(now, slot);
    if (adopts) {
        Value *none = Constant::getNullValue(runtime.pointer);
        runtime.call(after, "lull_adopt",
                     {after.CreateSelect(after.CreateICmpEQ(now, old), none, now)});
    }
}

void Site::lend_stack(Value *context)
{
    Value *fields = before.CreatePointerCast(context, PointerType::getUnqual(runtime.pointer));
    auto field = [&](unsigned index) {
        return before.CreateLoad(runtime.pointer,
                                 before.CreateConstGEP1_32(runtime.pointer, fields, index));
    };
    runtime.call(before, "lull_lend_for_good",
                 {field(WORDS_BEFORE_STACK),
                  before.CreatePtrToInt(field(WORDS_BEFORE_STACK + 2), runtime.word)});
}

// The program's data comes before the library's. The size is a symbol's address, as in _tls_size.
void Site::lend_thread_locals(Value *block)
{
    Constant *size = runtime.module.getOrInsertGlobal("__tls_size", before.getInt8Ty());
    runtime.call(before, "lull_lend_for_good", {block, before.CreatePtrToInt(size, runtime.word)});
}

void Site::report_filled(Value *start, Value *count, Value *size)
{
    if (!is_own_or_null(start))
        runtime.call(after, "lull_library_filled",
                     {start, after.CreateSExtOrTrunc(count, runtime.word), size});
}

void Site::apply(char letter, unsigned number)
{
    Value *pointer = call.getArgOperand(number);
    Value *byte = ConstantInt::get(runtime.word, 1);
    switch (letter) {
    case 'S':
    case 'A':
        pass_copy_of_slot(number, letter == 'A');
        break;
    case 'L':
        if (!is_own_or_null(pointer))
            runtime.call(before, "lull_lend", {pointer, words(STRUCT_WORDS)});
        break;
    case 'G':
        runtime.call(before, "lull_lend_for_good", {pointer, words(STRUCT_WORDS)});
        break;
    case 'T':
        lend_thread_locals(pointer);
        break;
    case 'V': {
        Value *count = before.CreateSExtOrTrunc(call.getArgOperand(number - 1), runtime.word);
        runtime.call(before, "lull_lend", {pointer, before.CreateMul(count, words(1))});
        runtime.call(after, "lull_library_filled", {pointer, count, words(1)});
        break;
    }
    case 'C':
        lend_stack(pointer);
        break;
    case 'K':
        if (!isa<Constant>(pointer))
            runtime.call(after, "lull_library_kept", {pointer});
        break;
    case 'F':
        report_filled(pointer, &call, byte);
        break;
    case 'I':
        report_filled(pointer, &call, from_end(3));
        break;
    case 'B':
        report_filled(pointer, from_end(1), byte);
        break;
    }
}

void guard_call(const Runtime &runtime, CallBase &call, StringRef signature, unsigned parameters)
{
    Site site(runtime, call);
    for (unsigned number = 0; number < parameters; number++)
        site.apply(signature[number], number);
    if (signature.size() > parameters)
        runtime.call(site.after, "lull_adopt", {&call});
}

bool is_called_by(const Use &use, const Function &function)
{
    const auto *call = dyn_cast<CallBase>(use.getUser());
    return call && call->isCallee(&use) && call->getFunctionType() == function.getFunctionType();
}

// Whoever takes its address gets that of a function which calls it. Returns that one, if any.
const Function *route_indirect_calls(Function &function)
{
    if (all_of(function.uses(), [&](const Use &use) { return is_called_by(use, function); }) ||
        function.hasExternalWeakLinkage())
        return nullptr;
    if (function.isVarArg() || function.hasFnAttribute(Attribute::ReturnsTwice)) {
        const std::string text = "lull: a call of " + function.getName().str() +
                                 " through a pointer gets no barrier; call it by name";
        function.getContext().diagnose(DiagnosticInfoInlineAsm(text, DS_Warning));
        return nullptr;
    }
    Function &stand_in = define_in_each_file(function, "lull." + function.getName(),
                                             GlobalValue::LinkOnceODRLinkage);
    stand_in.setVisibility(GlobalValue::HiddenVisibility);
    function.replaceUsesWithIf(&stand_in, [&](Use &use) { return !is_called_by(use, function); });
    forward_to(stand_in, function);
    return &stand_in;
}

// A call through a pointer may be a library's, which goes on writing to the block.
std::string without_adoption(StringRef signature, unsigned parameters)
{
    std::string letters = signature.take_front(parameters).str();
    std::replace(letters.begin(), letters.end(), 'A', 'S');
    return letters;
}

void guard_calls(const Runtime &runtime, Function &function, StringRef signature)
{
    const Function *stand_in = route_indirect_calls(function);
    const std::string indirect = without_adoption(signature, function.arg_size());
    SmallVector<CallBase *, 8> calls;
    for (const Use &use : function.uses()) {
        auto *call = dyn_cast<CallBase>(use.getUser());
        if (is_called_by(use, function) && !is_exempt(*call->getFunction()) &&
            !call->isMustTailCall())
            calls.push_back(call);
    }
    for (CallBase *call : calls)
        guard_call(runtime, *call, call->getFunction() == stand_in ? indirect : signature,
                   function.arg_size());
}

// An RTOS gives newlib the running thread's state in this way.
void lend_states_of_newlib(const Runtime &runtime)
{
    const GlobalVariable *current = runtime.module.getNamedGlobal("_impure_ptr");
    if (!current)
        return;
    for (Function &function : runtime.module) {
        for (Instruction &instruction : instructions(function)) {
            auto *store = dyn_cast<StoreInst>(&instruction);
            if (!store || store->getPointerOperand()->stripPointerCasts() != current ||
                is_exempt(function))
                continue;
            IRBuilder<> at(store);
            runtime.call(at, "lull_lend_for_good",
                         {store->getValueOperand(),
                          ConstantInt::get(runtime.word, REENT_WORDS * runtime.word_bytes)});
        }
    }
}

} // namespace

void guard_library_calls(const Runtime &runtime)
{
    for (const auto &each : replaced) {
        Function *function = runtime.module.getFunction(each.name);
        if (function && function->isDeclaration() && !fit(each.signature, *function).empty()) {
            FunctionCallee own = runtime.module.getOrInsertFunction(
                each.replacement, function->getFunctionType(), function->getAttributes());
            each.replace(*function, *cast<Constant>(own.getCallee()));
        }
    }
    SmallVector<Function *, 32> declared;
    for (Function &function : runtime.module) {
        if (function.isDeclarationForLinker() && !function.isIntrinsic() && !function.use_empty())
            declared.push_back(&function);
    }
    for (Function *function : declared) {
        const std::string signature = signature_of(*function);
        if (!signature.empty())
            guard_calls(runtime, *function, signature);
    }
    lend_states_of_newlib(runtime);
}

} // namespace lull
