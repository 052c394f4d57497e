/* See asm/machine.h. */
#pragma once

/* For the checked call. */
#define CC_CHECKED_REGISTERS 21
#define CC_REGISTER_WORDS 32
#define CC_DIRECTION_FLAG 0x400
#define CC_FLOAT_CONTROL_BITS 0xffc0 /* the rest is status */

/* What findings call things. */
#define CC_FLOAT_CONTROL_NAME "MXCSR"
#define CC_STACK_POINTER_NAME "rsp"
#define CC_CALLERS_STACK_NAME "the stack above its return address"

/* The rules that not every processor has, and the hooks for which each is counted. */
#define CC_FLOAT_CONTROL_RULE CC_RULE_hook_mxcsr
#define CC_NEEDLESS_KEEPING_RULE CC_RULE_hook_id_register

/* For the faults: a register that must survive, and one like it that need not. */
#define CC_AN_ARGUMENT "xmm0"
#define CC_NO_ARGUMENT "xmm0-upper"
#define CC_A_RESULT "rax"
#define CC_NO_RESULT "rcx"
#define CC_A_CALLEE_SAVED "rbx"

#ifndef __ASSEMBLER__
#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether the counter runs at one rate on every core. */
static inline bool cc_has_steady_counter(void)
{
    const unsigned power_management = 0x80000007, invariant_tsc = 1 << 8;
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(power_management, &eax, &ebx, &ecx, &edx) && (edx & invariant_tsc);
}

static inline uint64_t cc_read_counter(void)
{
    return __builtin_ia32_rdtsc();
}
#endif
