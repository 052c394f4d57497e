/* See asm/machine.h. */
#pragma once

#define CC_STUB_LOSES_VECTORS 0 /* see asm/shield.h */

#define CC_CONTEXT_STACK_POINTER 0x100 /* its offset in the registers of a stack snapshot */

/* For the checked call. */
#define CC_CHECKED_REGISTERS 44
#define CC_REGISTER_WORDS 54
#define CC_FLOAT_CONTROL_BITS 0xffffffff /* status has a register of its own */

/* What findings call things. */
#define CC_FLOAT_CONTROL_NAME "FPCR"
#define CC_STACK_POINTER_NAME "sp"
#define CC_CALLERS_STACK_NAME "the stack above its stack pointer"
#define CC_ERRNO_NAME "errno"

/* The rules that not every processor has, and the hooks for which each is counted. */
#define CC_FLOAT_CONTROL_RULE CC_RULE_hook_fpcr
#define CC_NEEDLESS_KEEPING_RULE CC_RULE_hook_spare_register

/* For the faults: a register that must survive, and one like it that need not. */
#define CC_AN_ARGUMENT "v0"
#define CC_NO_ARGUMENT "v8-upper"
#define CC_A_RESULT "x0"
#define CC_NO_RESULT "x9"
#define CC_A_CALLEE_SAVED "x19"

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

/* The architecture demands one rate on every core. */
static inline bool cc_has_steady_counter(void)
{
    return true;
}

/* Without the barrier it may be read early, and so seem to run backwards. */
static inline uint64_t cc_read_counter(void)
{
    uint64_t ticks;
    __asm__ volatile("isb\n\tmrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}
#endif
