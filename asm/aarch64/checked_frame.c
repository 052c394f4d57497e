/* The data of checked_call.S, and the contract that it checks. */
#include "asm/checked_call.h"

CC_THREAD_LOCAL cc_checked_thread_state cc_checked_thread;
cc_checked_call_table cc_checked_calls;

_Static_assert(sizeof(cc_checked_frame) % 16 == 0, "sp stays aligned");

#define METHODS CC_KEPT_FOR_THE_METHOD
#define CONVENTION CC_KEPT_BY_CONVENTION
#define NEEDLESSLY CC_KEPT_NEEDLESSLY

/* The JIT takes the same registers for kept in all three hooks, but relies on less. Only the epilog
 * follows a leave, and at a tail call it saves the vectors' upper halves itself. */
const cc_checked_register cc_checked_registers[CC_CHECKED_REGISTERS] = {
    {"x0", false, 0, 1, {METHODS, METHODS, METHODS}},
    {"x1", false, 1, 1, {METHODS, METHODS, METHODS}},
    {"x2", false, 2, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"x3", false, 3, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"x4", false, 4, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"x5", false, 5, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"x6", false, 6, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"x7", false, 7, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"x8", false, 8, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"v0", false, 30, 1, {METHODS, METHODS, METHODS}},
    {"v0", true, 31, 1, {METHODS, METHODS, NEEDLESSLY}},
    {"v1", false, 32, 1, {METHODS, METHODS, METHODS}},
    {"v1", true, 33, 1, {METHODS, METHODS, NEEDLESSLY}},
    {"v2", false, 34, 1, {METHODS, METHODS, METHODS}},
    {"v2", true, 35, 1, {METHODS, METHODS, NEEDLESSLY}},
    {"v3", false, 36, 1, {METHODS, METHODS, METHODS}},
    {"v3", true, 37, 1, {METHODS, METHODS, NEEDLESSLY}},
    {"v4", false, 38, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"v4", true, 39, 1, {METHODS, NEEDLESSLY, NEEDLESSLY}},
    {"v5", false, 40, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"v5", true, 41, 1, {METHODS, NEEDLESSLY, NEEDLESSLY}},
    {"v6", false, 42, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"v6", true, 43, 1, {METHODS, NEEDLESSLY, NEEDLESSLY}},
    {"v7", false, 44, 1, {METHODS, NEEDLESSLY, METHODS}},
    {"v7", true, 45, 1, {METHODS, NEEDLESSLY, NEEDLESSLY}},
    {"x19", false, 19, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"x20", false, 20, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"x21", false, 21, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"x22", false, 22, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"x23", false, 23, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"x24", false, 24, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"x25", false, 25, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"x26", false, 26, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"x27", false, 27, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"x28", false, 28, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"x29", false, 29, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"v8", false, 46, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"v9", false, 47, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"v10", false, 48, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"v11", false, 49, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"v12", false, 50, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"v13", false, 51, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"v14", false, 52, 1, {CONVENTION, CONVENTION, CONVENTION}},
    {"v15", false, 53, 1, {CONVENTION, CONVENTION, CONVENTION}},
};
