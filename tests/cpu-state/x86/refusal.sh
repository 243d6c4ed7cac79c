#!/bin/sh
# refusal.sh COMPILER...: a build in which nothing would save Microsoft's xmm6-15 is refused.
. tests/tap.sh

set -- "$@" -mabi=ms -mgeneral-regs-only -fsyntax-only arch/x86_64/lib/spill.c
fails '-mabi=ms without SSE names what it lacks' 'define LULL_X86_64_MS_ABI' "$@"
passes 'and builds with that' '^$' "$@" -DLULL_X86_64_MS_ABI
finish
