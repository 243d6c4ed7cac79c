/* The callee-saved registers of the System V ABI.
 *
 * With LULL_X86_64_MS_ABI, also those of callers in Microsoft's ABI, such as UEFI firmware. The
 * compiler saves rdi and rsi where a call crosses over, but not xmm6-15 if SSE is turned off. */
#include "assembly.h"
#include <lull/cpu.h>

#if !defined(LULL_X86_64_MS_ABI) && !defined(__SSE__)
_Static_assert(__builtin_types_compatible_p(void(void), __attribute__((sysv_abi)) void(void)),
               "with -mabi=ms and no SSE, define LULL_X86_64_MS_ABI, or xmm6-15 are not scanned");
#endif

/* The seventh push keeps the stack aligned for the call. `body` gets its arguments as both ABIs
 * pass them, and the 32 bytes of Microsoft's, so that it can have been built with -mabi=ms. */
/* clang-format off */
__asm__(LULL_ASM_BEGIN(lull_cpu_spill)
        "    push %rbx\n"
        "    push %rbp\n"
        "    push %r12\n"
        "    push %r13\n"
        "    push %r14\n"
        "    push %r15\n"
        "    push $0\n"
#if defined(LULL_X86_64_MS_ABI)
        ".set .Lspilled, 56 + 160\n"
        ".irp number, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    sub $16, %rsp\n"
        "    movups %xmm\\number, (%rsp)\n"
        ".endr\n"
#else
        ".set .Lspilled, 56\n"
#endif
        "    mov %rdi, %rax\n"
        "    mov %rsi, %rdi\n"
        "    mov %rsp, %rsi\n"
        "    mov %rdi, %rcx\n"
        "    mov %rsi, %rdx\n"
        "    sub $32, %rsp\n"
        "    call *%rax\n"
        "    add $.Lspilled + 32, %rsp\n"
        "    ret\n"
        LULL_ASM_END(lull_cpu_spill));
/* clang-format on */
