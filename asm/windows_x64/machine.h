/* See asm/machine.h. */
#pragma once

#include "asm/x64_shared/processor.h"

#define CC_STUB_LOSES_VECTORS 0 /* see asm/shield.h */

/* For the checked call. */
#define CC_CHECKED_REGISTERS 31
#define CC_REGISTER_WORDS 48

/* What findings call things. */
#define CC_CALLERS_STACK_NAME "the stack above its home area"
#define CC_ERRNO_NAME "GetLastError"

/* For the faults: a register that must survive, and one like it that need not. */
#define CC_AN_ARGUMENT "xmm0"
#define CC_NO_ARGUMENT "xmm1"
