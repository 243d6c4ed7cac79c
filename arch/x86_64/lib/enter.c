/* The way into the library that leaves no stale word on the stack; see <lull/cpu.h>. */
#include "assembly.h"
#include <lull/cpu.h>

/* clang-format off */
#ifdef _WIN32
/* Microsoft's convention, so that callers can jump here. The array lies in the four words that they
 * leave for the arguments. Frames are up to twice as large, and so is what it zeroes. */
__asm__(LULL_ASM_BEGIN(lull_cpu_enter)
        LULL_ASM_NAME(lull_cpu_enter_to_ask)
        "    mov %rdx, 8(%rsp)\n"
        "    mov %r8, 16(%rsp)\n"
        "    mov %r9, 24(%rsp)\n"
        "    movq $0, 32(%rsp)\n"
        "    push %rdi\n"
        "    push %rsi\n"
        "    push $0\n"
        "    mov %rcx, %rdi\n"
        "    lea 32(%rsp), %rsi\n"
        "    call lull_cpu_spill\n"
        "    pop %rcx\n"
        "    pop %rsi\n"
        "    pop %rdi\n"
        "    mov 8(%rsp), %rax\n"
        "    mov %rcx, 8(%rsp)\n"
        "    mov 16(%rsp), %rcx\n"
        "    mov %rsp, %rdx\n"
        "1:  .rept 4\n"
        "    push $0\n"
        "    .endr\n"
        "    sub $1, %rcx\n"
        "    jnc 1b\n"
        "    mov %rdx, %rsp\n"
        "    ret\n"
        LULL_ASM_END(lull_cpu_enter));
#else
__asm__(LULL_ASM_BEGIN(lull_cpu_enter)
        LULL_ASM_NAME(lull_cpu_enter_to_ask)
        "    push %rcx\n"
        "    push %rdx\n"
        "    push %rsi\n"
        "    mov %rsp, %rsi\n"
        "    call lull_cpu_spill\n"
        "    pop %rax\n"
        "    pop %rcx\n"
        "    mov %rsp, %rdx\n"
        "1:  push $0\n"
        "    push $0\n"
        "    sub $1, %rcx\n"
        "    jnc 1b\n"
        "    lea 8(%rdx), %rsp\n"
        "    ret\n"
        LULL_ASM_END(lull_cpu_enter));
#endif
/* clang-format on */
