/* The data of checked_call.S, and the contract that it checks. */
#include "asm/checked_call.h"

CC_THREAD_LOCAL cc_checked_thread_state cc_checked_thread;
cc_checked_call_table cc_checked_calls;

#define METHODS CC_KEPT_FOR_THE_METHOD
#define CONVENTION CC_KEPT_BY_CONVENTION

/* A vector register takes two words, of which only the low one carries a value. */
const cc_checked_register cc_checked_registers[CC_CHECKED_REGISTERS] = {
    {"xmm0", 0, {METHODS, METHODS, METHODS}, NULL},
    {"xmm1", 2, {METHODS, METHODS, METHODS}, NULL},
    {"xmm2", 4, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"xmm3", 6, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"xmm4", 8, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"xmm5", 10, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"xmm6", 12, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"xmm7", 14, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"rbx", 16, {CONVENTION, CONVENTION, CONVENTION}, NULL},
    {"rbp", 17, {CONVENTION, CONVENTION, CONVENTION}, NULL},
    {"r12", 18, {CONVENTION, CONVENTION, CONVENTION}, NULL},
    {"r13", 19, {CONVENTION, CONVENTION, CONVENTION}, NULL},
    {"r14", 20, {CC_KEPT_NEEDLESSLY, CONVENTION, CONVENTION}, NULL},
    {"r15", 21, {CC_KEPT_NEEDLESSLY, CONVENTION, CONVENTION}, NULL},
    {"rdi", 22, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"rsi", 23, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"rdx", 24, {METHODS, METHODS, METHODS}, NULL},
    {"rcx", 25, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"r8", 26, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"r9", 27, {METHODS, CC_NOT_KEPT, CC_NOT_KEPT}, NULL},
    {"rax", 28, {CC_NOT_KEPT, METHODS, METHODS}, NULL},
};
