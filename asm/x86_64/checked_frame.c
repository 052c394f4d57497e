/* The data of checked_call.S, and the contract that it checks. */
#include <stddef.h>

#include "asm/checked_call.h"

CC_THREAD_LOCAL cc_checked_thread_state cc_checked_thread;
cc_checked_call_table cc_checked_calls;

#define METHODS CC_KEPT_FOR_THE_METHOD
#define CONVENTION CC_KEPT_BY_CONVENTION

/* A vector register takes two words, of which only the low one carries a value. */
const cc_checked_register cc_checked_registers[CC_CHECKED_REGISTERS] = {
    {"xmm0", 0, METHODS, METHODS},
    {"xmm1", 2, METHODS, METHODS},
    {"xmm2", 4, METHODS, CC_NOT_KEPT},
    {"xmm3", 6, METHODS, CC_NOT_KEPT},
    {"xmm4", 8, METHODS, CC_NOT_KEPT},
    {"xmm5", 10, METHODS, CC_NOT_KEPT},
    {"xmm6", 12, METHODS, CC_NOT_KEPT},
    {"xmm7", 14, METHODS, CC_NOT_KEPT},
    {"rbx", 16, CONVENTION, CONVENTION},
    {"rbp", 17, CONVENTION, CONVENTION},
    {"r12", 18, CONVENTION, CONVENTION},
    {"r13", 19, CONVENTION, CONVENTION},
    {"r14", 20, CC_KEPT_NEEDLESSLY, CONVENTION},
    {"r15", 21, CC_KEPT_NEEDLESSLY, CONVENTION},
    {"rdi", 22, METHODS, CC_NOT_KEPT},
    {"rsi", 23, METHODS, CC_NOT_KEPT},
    {"rdx", 24, METHODS, METHODS},
    {"rcx", 25, METHODS, CC_NOT_KEPT},
    {"r8", 26, METHODS, CC_NOT_KEPT},
    {"r9", 27, METHODS, CC_NOT_KEPT},
    {"rax", 28, CC_NOT_KEPT, METHODS},
};

#define AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #member)
AT(cc_checked_frame, after, CC_FRAME_AFTER);
AT(cc_checked_frame, before, CC_FRAME_BEFORE);
AT(cc_checked_frame, outer, CC_FRAME_OUTER);
AT(cc_checked_frame, stack_pointer_after, CC_FRAME_STACK_POINTER_AFTER);
AT(cc_checked_frame, flags_after, CC_FRAME_FLAGS_AFTER);
AT(cc_checked_frame, float_control_before, CC_FRAME_FLOAT_CONTROL_BEFORE);
AT(cc_checked_frame, float_control_after, CC_FRAME_FLOAT_CONTROL_AFTER);
AT(cc_checked_frame, errno_before, CC_FRAME_ERRNO_BEFORE);
AT(cc_checked_frame, kind, CC_FRAME_KIND);
AT(cc_checked_frame, return_address, CC_FRAME_SIZE);
AT(cc_checked_thread_state, errno_address, CC_THREAD_ERRNO_ADDRESS);
AT(cc_checked_thread_state, counters, CC_THREAD_COUNTERS);
AT(cc_checked_call_table, prepare_thread, CC_TABLE_PREPARE_THREAD);
AT(cc_checked_call_table, inspect, CC_TABLE_INSPECT);
AT(cc_checked_call_table, inspect_all, CC_TABLE_INSPECT_ALL);
AT(cc_checked_call_table, personality, CC_TABLE_PERSONALITY);
