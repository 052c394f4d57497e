/* See asm/machine.h. */
#pragma once

#include "asm/x64_shared/processor.h"

#define CC_STUB_LOSES_VECTORS 0 /* see asm/shield.h */

/* For the checked call. */
#define CC_CHECKED_REGISTERS 31
#define CC_REGISTER_WORDS 48
#define CC_FIRST_DISGUISE 0x5afec0de5afec000 /* words 12 to 31 are xmm6 to xmm15 */
#define CC_DISGUISE(word) ((word) >= 12 && (word) < 32 ? CC_FIRST_DISGUISE + (uint64_t)(word) : 0)

/* What findings call things. */
#define CC_CALLERS_STACK_NAME "the stack above its home area"
#define CC_ERRNO_NAME "GetLastError"
