/* Brackets a function in top-level assembly, for ELF or for the COFF of clang's Windows target. */
#ifndef LULL_X86_64_ASSEMBLY_H
#define LULL_X86_64_ASSEMBLY_H

#ifdef __ELF__
#define LULL_ASM_NAME(name) ".globl " #name "\n.type " #name ", @function\n" #name ":\n"
#define LULL_ASM_BEGIN(name) ".pushsection .text." #name ", \"ax\", @progbits\n" LULL_ASM_NAME(name)
#define LULL_ASM_END(name) ".size " #name ", . - " #name "\n.popsection\n"
#else
#define LULL_ASM_NAME(name) ".globl " #name "\n" #name ":\n"
#define LULL_ASM_BEGIN(name) ".text\n" LULL_ASM_NAME(name)
#define LULL_ASM_END(name) ""
#endif

#endif
