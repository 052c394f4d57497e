/* See asm/machine.h. */
#pragma once

/* At a tail call all of xmm0 and xmm1 is live. This has room for both as zmm registers. */
#define CC_WIDE_SIZE 128
#define CC_STUB_LOSES_VECTORS 1 /* see asm/shield.h */

#define CC_CONTEXT_STACK_POINTER 0x98 /* its offset in the registers of a stack snapshot */

/* For the checked call. */
#define CC_CHECKED_REGISTERS 29
#define CC_REGISTER_WORDS 48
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

/* The width of a vector register here: 16, 32 or 64. It is set as the library loads. */
extern unsigned cc_vector_bytes;
unsigned cc_vector_bytes_for(uint32_t leaf_1_ecx, uint32_t leaf_7_ebx, uint32_t xcr0);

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
