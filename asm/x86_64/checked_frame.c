/* The data of checked_call.S, and the contract that it checks. */
#include "asm/checked_call.h"

CC_THREAD_LOCAL cc_checked_thread_state cc_checked_thread;
cc_checked_call_table cc_checked_calls;

#define METHODS CC_KEPT_FOR_THE_METHOD
#define CONVENTION CC_KEPT_BY_CONVENTION

/* Each of xmm0 to xmm7 takes two words, of which only the low one carries a value. A tailcall hook
 * has its own copies of the first two, from word 32 on, with eight words each. */
const cc_checked_register cc_checked_registers[CC_CHECKED_REGISTERS] = {
    {"xmm0", false, 0, 1, {METHODS, METHODS, CC_NOT_KEPT}},
    {"xmm0", false, 32, 1, {CC_NOT_KEPT, CC_NOT_KEPT, METHODS}},
    {"xmm0", true, 33, 1, {CC_NOT_KEPT, CC_NOT_KEPT, METHODS}},
    {"ymm0", true, 34, 2, {CC_NOT_KEPT, CC_NOT_KEPT, METHODS}},
    {"zmm0", true, 36, 4, {CC_NOT_KEPT, CC_NOT_KEPT, METHODS}},
    {"xmm1", false, 2, 1, {METHODS, METHODS, CC_NOT_KEPT}},
    {"xmm1", false, 40, 1, {CC_NOT_KEPT, CC_NOT_KEPT, METHODS}},
    {"xmm1", true, 41, 1, {CC_NOT_KEPT, CC_NOT_KEPT, METHODS}},
    {"ymm1", true, 42, 2, {CC_NOT_KEPT, CC_NOT_KEPT, METHODS}},
    {"zmm1", true, 44, 4, {CC_NOT_KEPT, CC_NOT_KEPT, METHODS}},
    {"xmm2", false, 4, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"xmm3", false, 6, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"xmm4", false, 8, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"xmm5", false, 10, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"xmm6", false, 12, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"xmm7", false, 14, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"rbx", false, 16, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"rbp", false, 17, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"r12", false, 18, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"r13", false, 19, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"r14", false, 20, 1, {CC_KEPT_NEEDLESSLY, CONVENTION, CONVENTION}},
    {"r15", false, 21, 1, {CC_KEPT_NEEDLESSLY, CONVENTION, CONVENTION}},
    {"rdi", false, 22, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"rsi", false, 23, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"rdx", false, 24, 1, {METHODS, METHODS, METHODS}},
    {"rcx", false, 25, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"r8", false, 26, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"r9", false, 27, 1, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}},
    {"rax", false, 28, 1, {CC_NOT_KEPT, METHODS, METHODS}},
};
