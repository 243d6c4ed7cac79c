/* The callee-saved registers of the System V ABI, with arguments on the stack. */
#include <lull/cpu.h>

/* The fifth push keeps the stack aligned for the call. `body` gets its arguments both on the stack
 * and in registers, and may pop them, so that it can have been built with -mregparm or -mrtd. */
__asm__(".pushsection .text.lull_cpu_spill, \"ax\", @progbits\n"
        ".globl lull_cpu_spill\n"
        ".type lull_cpu_spill, @function\n"
        "lull_cpu_spill:\n"
        "    push %ebx\n"
        "    push %ebp\n"
        "    push %esi\n"
        "    push %edi\n"
        "    push $0\n"
        "    mov %esp, %ebx\n"
        "    mov %esp, %edx\n"
        "    mov 28(%ebx), %eax\n"
        "    push %edx\n"
        "    push %eax\n"
        "    call *24(%ebx)\n"
        "    lea 16(%ebx), %esp\n"
        "    pop %ebx\n"
        "    ret\n"
        ".size lull_cpu_spill, . - lull_cpu_spill\n"
        ".popsection\n");
