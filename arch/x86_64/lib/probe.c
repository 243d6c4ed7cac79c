/* Keeps a pointer in one register at a time, for the self-test. */
#include "assembly.h"
#include <lull/cpu.h>

/* Each register, with the instruction that saves all of it. */
/* clang-format off */
#define ALWAYS_KEPT(X) X(rbx, mov) X(rbp, mov) X(r12, mov) X(r13, mov) X(r14, mov) X(r15, mov)
#define NEVER_KEPT(X) X(rax, mov) X(rcx, mov) X(rdx, mov) X(r8, mov) X(r9, mov) X(r10, mov) X(r11, mov)
#define INDEXES(X) X(rdi, mov) X(rsi, mov)
#define LOW_XMM(X) X(xmm0, movups) X(xmm1, movups) X(xmm2, movups) X(xmm3, movups) \
    X(xmm4, movups) X(xmm5, movups)
#define HIGH_XMM(X) X(xmm6, movups) X(xmm7, movups) X(xmm8, movups) X(xmm9, movups) \
    X(xmm10, movups) X(xmm11, movups) X(xmm12, movups) X(xmm13, movups) X(xmm14, movups) \
    X(xmm15, movups)

#if defined(LULL_X86_64_MS_ABI)
#define KEPT(X) ALWAYS_KEPT(X) INDEXES(X) HIGH_XMM(X)
#define SCRATCH(X) NEVER_KEPT(X) LOW_XMM(X)
#elif defined(__SSE2__)
#define KEPT(X) ALWAYS_KEPT(X)
#define SCRATCH(X) NEVER_KEPT(X) INDEXES(X) LOW_XMM(X) HIGH_XMM(X)
#else
#define KEPT(X) ALWAYS_KEPT(X)
#define SCRATCH(X) NEVER_KEPT(X) INDEXES(X)
#endif

#define NAME(name, move) #name,
#define CALL_STUB(name, move) "lull_stub lull_call, " #name ", " #move "\n"
#define SPIN_STUB(name, move) "lull_stub lull_spin, " #name ", " #move "\n"

const char *const lull_cpu_register_names[] = {KEPT(NAME) SCRATCH(NAME)};
const unsigned lull_cpu_callee_saved_count = sizeof((const char *[]){KEPT(NAME)}) / sizeof(char *);
const unsigned lull_cpu_register_count = sizeof(lull_cpu_register_names) / sizeof(char *);

#if defined(LULL_X86_64_MS_ABI)
/* The call crosses from Microsoft's ABI, as one does that comes from UEFI firmware. */
__attribute__((used, ms_abi)) static void from_microsoft_abi(void (*callee)(void))
{
    callee();
}
#define CALL "mov %rdx, %rcx; call from_microsoft_abi\n"
#else
#define CALL "call *%rdx\n"
#endif

/* A probe is a jump into a row of 64-byte stubs, one for each register. A stub leaves 32 bytes for
 * a callee in Microsoft's ABI, and above them saves its register. */
__asm__(".macro lull_probe\n"
        "    lea 8f(%rip), %rax\n"
        "    shl $6, %edi\n"
        "    add %rdi, %rax\n"
        "    jmp *%rax\n"
        "    .balign 64\n"
        "8:\n"
        ".endm\n"

        ".macro lull_reveal register\n"
        "    not %rsi\n"
        "    .ifnc \\register, rsi\n"
        "    movq %rsi, %\\register\n"
        "    xor %esi, %esi\n"
        "    .endif\n"
        ".endm\n"

        ".macro lull_call register\n"
        "    lull_reveal \\register\n"
             CALL
        ".endm\n"

        ".macro lull_spin_on register, stage\n"
        "    mov %rdx, %\\stage\n"
        "    lull_reveal \\register\n"
        "    movl $1, (%\\stage)\n"
        "1:  cmpl $2, (%\\stage)\n"
        "    jne 1b\n"
        ".endm\n"

        ".macro lull_spin register\n"
        "    .ifc \\register, rdx\n"
        "    lull_spin_on rdx, rcx\n"
        "    .else\n"
        "    lull_spin_on \\register, rdx\n"
        "    .endif\n"
        ".endm\n"

        ".macro lull_stub action, register, move\n"
        "    .balign 64\n"
        "    sub $56, %rsp\n"
        "    \\move %\\register, 32(%rsp)\n"
        "    \\action \\register\n"
        "    \\move 32(%rsp), %\\register\n"
        "    add $56, %rsp\n"
        "    ret\n"
        ".endm\n"

        LULL_ASM_BEGIN(lull_cpu_call_holding)
        "lull_probe\n" KEPT(CALL_STUB)
        LULL_ASM_END(lull_cpu_call_holding)

        LULL_ASM_BEGIN(lull_cpu_spin_holding)
        "lull_probe\n" KEPT(SPIN_STUB) SCRATCH(SPIN_STUB)
        LULL_ASM_END(lull_cpu_spin_holding));
/* clang-format on */
