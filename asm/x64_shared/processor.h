/* The part of asm/machine.h that is the same under both calling conventions of x64. */
#pragma once

#define CC_CONTEXT_STACK_POINTER 0x98 /* its offset in the registers of a stack snapshot */

/* For the checked call. */
#define CC_DIRECTION_FLAG 0x400
#define CC_FLOAT_CONTROL_BITS 0xffc0 /* the rest is status */

/* What findings call things. */
#define CC_FLOAT_CONTROL_NAME "MXCSR"
#define CC_STACK_POINTER_NAME "rsp"

/* The rules that not every processor has, and the hooks for which each is counted. */
#define CC_FLOAT_CONTROL_RULE CC_RULE_hook_mxcsr
#define CC_NEEDLESS_KEEPING_RULE CC_RULE_hook_id_register

/* For the faults: a register that must survive, and one like it that need not. */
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
