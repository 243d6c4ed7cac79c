# The library alone, for 32-bit x86 kernels. Its tests run on the host, with HOST_CPU=i386.
CPU := i386
CLANG_TARGET := i386-none-elf
CPU_FLAGS := -m32 -march=i386 -mgeneral-regs-only -fno-pie
PACKAGES := gcc:gcc
