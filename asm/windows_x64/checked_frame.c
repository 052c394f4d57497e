/* The data of checked_call.S, and the contract that it checks. */
#include "asm/checked_call.h"

CC_THREAD_LOCAL cc_checked_thread_state cc_checked_thread;
cc_checked_call_table cc_checked_calls;

#define METHODS CC_KEPT_FOR_THE_METHOD
#define ALWAYS                                                                                     \
    {                                                                                              \
        CC_KEPT_BY_CONVENTION, CC_KEPT_BY_CONVENTION, CC_KEPT_BY_CONVENTION                        \
    }

/* Each of xmm0 to xmm15 takes two words. A result fills only the low one of xmm0. */
const cc_checked_register cc_checked_registers[CC_CHECKED_REGISTERS] = {
    {"xmm0", false, 0, 1, {CC_NOT_KEPT, METHODS, METHODS}},
    {"xmm0", true, 1, 1, {CC_NOT_KEPT, CC_NOT_KEPT, METHODS}},
    {"xmm6", false, 12, 1, ALWAYS},
    {"xmm6", true, 13, 1, ALWAYS},
    {"xmm7", false, 14, 1, ALWAYS},
    {"xmm7", true, 15, 1, ALWAYS},
    {"xmm8", false, 16, 1, ALWAYS},
    {"xmm8", true, 17, 1, ALWAYS},
    {"xmm9", false, 18, 1, ALWAYS},
    {"xmm9", true, 19, 1, ALWAYS},
    {"xmm10", false, 20, 1, ALWAYS},
    {"xmm10", true, 21, 1, ALWAYS},
    {"xmm11", false, 22, 1, ALWAYS},
    {"xmm11", true, 23, 1, ALWAYS},
    {"xmm12", false, 24, 1, ALWAYS},
    {"xmm12", true, 25, 1, ALWAYS},
    {"xmm13", false, 26, 1, ALWAYS},
    {"xmm13", true, 27, 1, ALWAYS},
    {"xmm14", false, 28, 1, ALWAYS},
    {"xmm14", true, 29, 1, ALWAYS},
    {"xmm15", false, 30, 1, ALWAYS},
    {"xmm15", true, 31, 1, ALWAYS},
    {"rbx", false, 32, 1, ALWAYS},
    {"rbp", false, 33, 1, ALWAYS},
    {"rsi", false, 34, 1, ALWAYS},
    {"rdi", false, 35, 1, ALWAYS},
    {"r12", false, 36, 1, ALWAYS},
    {"r13", false, 37, 1, ALWAYS},
    {"r14", false, 38, 1, ALWAYS},
    {"r15", false, 39, 1, ALWAYS},
    {"rax", false, 40, 1, {CC_NOT_KEPT, METHODS, METHODS}},
};
