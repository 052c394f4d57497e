/* The directives that every function here needs, and the facts of Windows that they share. */

#include "asm/x64_shared/upper_halves.inc"

        .set    HOME_AREA_SIZE, 32 /* above a return address; it belongs to the function called */
        .set    LAST_ERROR, 0x68   /* in the thread's environment block, at gs */

.macro ENTRY name
        .text
        .globl  \name
        .def    \name; .scl 2; .type 32; .endef
        .p2align 4
\name:
.endm

/* Windows unwinds a function by the description of its prolog, so rsp moves only there, by `frame`
 * bytes, and in RETURN. Nothing below rsp is safe: there is no red zone. */
.macro FUNCTION name, frame=0
ENTRY \name
        PROLOG  \name, \frame
.endm

.macro PROLOG name, frame
        .seh_proc \name
.if \frame
        sub     $\frame, %rsp
        .seh_stackalloc \frame
.endif
        .seh_endprologue
.endm

/* The unwinder knows an epilog by these very instructions. */
.macro RETURN frame
        add     $\frame, %rsp
        ret
.endm

.macro END_FUNCTION name
        .seh_endproc
.endm

/* Unwind data cannot say this after a prolog. Only the broken hooks need to. */
.macro STACK_GREW bytes
.endm

.macro CONSTANTS_SECTION
        .section .rdata, "dr"
.endm

.macro POINTERS_SECTION
        .data
.endm

.macro DATA_LABEL name
        .globl  \name
        .p2align 3
\name:
.endm

.macro VARIABLE name, size
        .bss
DATA_LABEL \name
        .zero   \size
.endm
