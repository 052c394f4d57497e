/* All of the registers as a value, and the contract, for the tests of the hooks. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* In the order of call_with_registers.S. */
static const char *const integer_names[] = {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",
                                            "x8",  "x9",  "x10", "x11", "x12", "x13", "x14", "x15",
                                            "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23",
                                            "x24", "x25", "x26", "x27", "x28", "x29"};

#define VECTOR_PREFIX "v"

typedef struct registers {
    uint64_t vectors[32][2];
    uint64_t integers[CC_LENGTH(integer_names)];
} registers;

#define CALLEE_SAVED " x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 x29 v8 v9 v10 v11 v12 v13 v14 v15 "
#define ARGUMENTS                                                                                  \
    " x0 x1 x2 x3 x4 x5 x6 x7 x8 v0 v0-upper v1 v1-upper v2 v2-upper v3 v3-upper v4 v4-upper v5 "  \
    "v5-upper v6 v6-upper v7 v7-upper "

#define KEPT_AT_ENTER CALLEE_SAVED ARGUMENTS
#define KEPT_AT_LEAVE CALLEE_SAVED ARGUMENTS
#define KEPT_AT_TAILCALL CALLEE_SAVED ARGUMENTS
/* What our stubs keep beyond that. */
#define ALSO_KEPT_AT_ENTER ""
#define ALSO_KEPT_AT_LEAVE ""

#define CLIENT_AT_ENTER "x10"
#define CLIENT_AT_LEAVE "x10"
#define CALLERS_SP_AT_ENTER "x11"
#define CALLERS_SP_AT_LEAVE "x11"
