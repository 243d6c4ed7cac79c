/* The callee-saved registers of the System V ABI.
 *
 * With LULL_X86_64_MS_ABI, also those of callers in Microsoft's ABI, such as UEFI firmware. The
 * compiler saves rdi and rsi where a call crosses over, but not xmm6-15 if SSE is turned off. */
#include <lull/cpu.h>

/* The seventh push keeps the stack aligned for the call. */
__asm__(".pushsection .text.lull_cpu_spill, \"ax\", @progbits\n"
        ".globl lull_cpu_spill\n"
        ".type lull_cpu_spill, @function\n"
        "lull_cpu_spill:\n"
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
        "    call *%rax\n"
        "    add $.Lspilled, %rsp\n"
        "    ret\n"
        ".size lull_cpu_spill, . - lull_cpu_spill\n"
        ".popsection\n");
