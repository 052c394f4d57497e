/* See asm/machine.h. */
#pragma once

#include "asm/x64_shared/processor.h"

/* At a tail call all of xmm0 and xmm1 is live. This has room for both as zmm registers. */
#define CC_WIDE_SIZE 128
#define CC_STUB_LOSES_VECTORS 1 /* see asm/shield.h */

/* For the checked call. */
#define CC_CHECKED_REGISTERS 29
#define CC_REGISTER_WORDS 48

/* What findings call things. */
#define CC_CALLERS_STACK_NAME "the stack above its return address"
#define CC_ERRNO_NAME "errno"

/* For the faults: a register that must survive, and one like it that need not. */
#define CC_AN_ARGUMENT "xmm0"
#define CC_NO_ARGUMENT "xmm0-upper"
