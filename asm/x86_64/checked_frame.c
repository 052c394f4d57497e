/* The data of checked_call.S, and the contract that it checks. */
#include "asm/checked_call.h"

CC_THREAD_LOCAL cc_checked_thread_state cc_checked_thread;
cc_checked_call_table cc_checked_calls;

#define METHODS CC_KEPT_FOR_THE_METHOD
#define CONVENTION CC_KEPT_BY_CONVENTION

/* A vector register takes two words, of which only the low one carries a value. */
const cc_checked_register cc_checked_registers[CC_CHECKED_REGISTERS] = {
    {"xmm0", 0, {METHODS, METHODS, METHODS}, {CC_NOT_KEPT}},
    {"xmm1", 2, {METHODS, METHODS, METHODS}, {CC_NOT_KEPT}},
    {"xmm2", 4, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"xmm3", 6, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"xmm4", 8, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"xmm5", 10, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"xmm6", 12, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"xmm7", 14, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"rbx", 16, {CONVENTION, CONVENTION, CONVENTION}, {CC_NOT_KEPT}},
    {"rbp", 17, {CONVENTION, CONVENTION, CONVENTION}, {CC_NOT_KEPT}},
    {"r12", 18, {CONVENTION, CONVENTION, CONVENTION}, {CC_NOT_KEPT}},
    {"r13", 19, {CONVENTION, CONVENTION, CONVENTION}, {CC_NOT_KEPT}},
    {"r14", 20, {CC_KEPT_NEEDLESSLY, CONVENTION, CONVENTION}, {CC_NOT_KEPT}},
    {"r15", 21, {CC_KEPT_NEEDLESSLY, CONVENTION, CONVENTION}, {CC_NOT_KEPT}},
    {"rdi", 22, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"rsi", 23, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"rdx", 24, {METHODS, METHODS, METHODS}, {CC_NOT_KEPT}},
    {"rcx", 25, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"r8", 26, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"r9", 27, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, {CC_NOT_KEPT}},
    {"rax", 28, {CC_NOT_KEPT, METHODS, METHODS}, {CC_NOT_KEPT}},
};
