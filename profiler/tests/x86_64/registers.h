/* All of the registers as a value, and the contract, for the tests of the hooks. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* In the order of call_with_registers.S. */
static const char *const integer_names[] = {"rax", "rbx", "rcx", "rdx", "rbp", "rdi", "r8", "r9",
                                            "r10", "r11", "r12", "r13", "r14", "r15", "rsi"};

#define VECTOR_PREFIX "xmm"

typedef struct registers {
    uint64_t vectors[16][2];
    uint64_t integers[CC_LENGTH(integer_names)];
} registers;

#define CALLEE_SAVED " rbx rbp r12 r13 r14 r15 "
#define ARGUMENTS " rcx rdx rdi r8 r9 rsi xmm0 xmm1 xmm2 xmm3 xmm4 xmm5 xmm6 xmm7 "
#define RESULTS " rax rdx xmm0 xmm1 "

#define KEPT_AT_ENTER CALLEE_SAVED ARGUMENTS
#define KEPT_AT_LEAVE CALLEE_SAVED RESULTS
/* test_wide_vectors.c has the rest of their width. */
#define KEPT_AT_TAILCALL KEPT_AT_LEAVE " xmm0-upper xmm1-upper "
/* What our stubs keep beyond that. */
#define ALSO_KEPT_AT_LEAVE " xmm0-upper xmm1-upper "
#define ALSO_KEPT_AT_ENTER                                                                         \
    ALSO_KEPT_AT_LEAVE "xmm2-upper xmm3-upper xmm4-upper xmm5-upper xmm6-upper xmm7-upper "

#define CLIENT_AT_ENTER "r14"
#define CLIENT_AT_LEAVE "rdi"
#define CALLERS_SP_AT_ENTER "r15"
#define CALLERS_SP_AT_LEAVE "rsi"
