/* GNU-EFI's start-up code has relocated the image, and calls this in the System V ABI. We move to a
 * stack whose bounds are known, and never return. */
    .text
    .globl efi_main
efi_main:
    lea lull_port_stack_high(%rip), %rsp
    call uefi_main

    .section .note.GNU-stack, "", @progbits
