/* The callee-saved registers of the System V ABI, with arguments on the stack. */
#include <lull/cpu.h>

/* The fifth push keeps the stack aligned for the call. */
__asm__(".pushsection .text.lull_cpu_spill, \"ax\", @progbits\n"
        ".globl lull_cpu_spill\n"
        ".type lull_cpu_spill, @function\n"
        "lull_cpu_spill:\n"
        "    push %ebx\n"
        "    push %ebp\n"
        "    push %esi\n"
        "    push %edi\n"
        "    push $0\n"
        "    mov %esp, %eax\n"
        "    push %eax\n"
        "    push 28(%eax)\n"
        "    call *24(%eax)\n"
        "    add $28, %esp\n"
        "    ret\n"
        ".size lull_cpu_spill, . - lull_cpu_spill\n"
        ".popsection\n");
