/* The data of checked_call.S, and the contract that it checks. */
#include "asm/checked_call.h"

CC_THREAD_LOCAL cc_checked_thread_state cc_checked_thread;
cc_checked_call_table cc_checked_calls;

_Static_assert(sizeof(cc_checked_frame) % 16 == 0, "sp stays aligned");

#define METHODS CC_KEPT_FOR_THE_METHOD
#define CONVENTION CC_KEPT_BY_CONVENTION

/* The JIT takes the same registers for kept in all three hooks. But only the epilog follows a
 * leave, so one that cannot hold a result is then kept for nothing. */
#define RESULT METHODS, METHODS, METHODS
#define ARGUMENT METHODS, CC_KEPT_NEEDLESSLY, METHODS
#define CALLEE_SAVED CONVENTION, CONVENTION, CONVENTION

#define X(n, keeping) "x" #n, n, {keeping}, NULL
#define V(n, keeping) "v" #n, 30 + 2 * (n), {keeping}, "the upper half of v" #n
#define LOW_HALF(n) "v" #n, 46 + (n)-8, {CALLEE_SAVED}, NULL

const cc_checked_register cc_checked_registers[CC_CHECKED_REGISTERS] = {
    {X(0, RESULT)},        {X(1, RESULT)},        {X(2, ARGUMENT)},      {X(3, ARGUMENT)},
    {X(4, ARGUMENT)},      {X(5, ARGUMENT)},      {X(6, ARGUMENT)},      {X(7, ARGUMENT)},
    {X(8, ARGUMENT)},

    {V(0, RESULT)},        {V(1, RESULT)},        {V(2, RESULT)},        {V(3, RESULT)},
    {V(4, ARGUMENT)},      {V(5, ARGUMENT)},      {V(6, ARGUMENT)},      {V(7, ARGUMENT)},

    {X(19, CALLEE_SAVED)}, {X(20, CALLEE_SAVED)}, {X(21, CALLEE_SAVED)}, {X(22, CALLEE_SAVED)},
    {X(23, CALLEE_SAVED)}, {X(24, CALLEE_SAVED)}, {X(25, CALLEE_SAVED)}, {X(26, CALLEE_SAVED)},
    {X(27, CALLEE_SAVED)}, {X(28, CALLEE_SAVED)}, {X(29, CALLEE_SAVED)},

    {LOW_HALF(8)},         {LOW_HALF(9)},         {LOW_HALF(10)},        {LOW_HALF(11)},
    {LOW_HALF(12)},        {LOW_HALF(13)},        {LOW_HALF(14)},        {LOW_HALF(15)},
};
