/* Keeps a pointer in one register at a time, for the self-test. */
#include <lull/cpu.h>

const char *const lull_cpu_register_names[] = {"ebx", "ebp", "esi", "edi", "eax", "ecx", "edx"};
const unsigned lull_cpu_callee_saved_count = 4;
const unsigned lull_cpu_register_count = sizeof(lull_cpu_register_names) / sizeof(char *);

/* A probe counts its index down along a row of stubs, one for each register. A stub's three pushes
 * save its register and align the stack, which puts the arguments at 16, 20 and 24. */
__asm__(".macro lull_probe name, action, registers:vararg\n"
        "    .pushsection .text.\\name, \"ax\", @progbits\n"
        "    .globl \\name\n"
        "    .type \\name, @function\n"
        "\\name:\n"
        "    mov 4(%esp), %eax\n"
        "    .irp register, \\registers\n"
        "    sub $1, %eax\n"
        "    jnc 8f\n"
        "    push %\\register\n"
        "    push $0\n"
        "    push $0\n"
        "    mov 20(%esp), %\\register\n"
        "    not %\\register\n"
        "    \\action \\register\n"
        "    add $8, %esp\n"
        "    pop %\\register\n"
        "    ret\n"
        "8:\n"
        "    .endr\n"
        "    ud2\n"
        "    .popsection\n"
        ".endm\n"

        ".macro lull_call register\n"
        "    call *24(%esp)\n"
        ".endm\n"

        ".macro lull_spin_on stage\n"
        "    mov 24(%esp), %\\stage\n"
        "    movl $1, (%\\stage)\n"
        "1:  cmpl $2, (%\\stage)\n"
        "    jne 1b\n"
        ".endm\n"

        ".macro lull_spin held\n"
        "    .ifc \\held, eax\n"
        "    lull_spin_on ecx\n"
        "    .else\n"
        "    lull_spin_on eax\n"
        "    .endif\n"
        ".endm\n"

        "lull_probe lull_cpu_call_holding, lull_call, ebx, ebp, esi, edi\n"
        "lull_probe lull_cpu_spin_holding, lull_spin, ebx, ebp, esi, edi, eax, ecx, edx\n");
