/* The callee-saved registers of the System V ABI. */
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
        "    mov %rdi, %rax\n"
        "    mov %rsi, %rdi\n"
        "    mov %rsp, %rsi\n"
        "    call *%rax\n"
        "    add $56, %rsp\n"
        "    ret\n"
        ".size lull_cpu_spill, . - lull_cpu_spill\n"
        ".popsection\n");
