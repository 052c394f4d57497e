/* Keeps an app's vectors whole while the runtime's own stub calls a tailcall hook.
 *
 * On Linux x64 that stub restores 64 bits of xmm0 and xmm1, though the JIT counts on all of both. A
 * hook cannot mend that alone: the stub runs before and after it, and the API has no way to combine
 * a direct tailcall hook with hooks that the stub calls. So the shield takes the stub's place in
 * the JIT's table of helpers, saves the registers, and jumps to the stub. The runtime reads the
 * stub's return address, so the shield adds no frame, and changes that address only as the hook
 * ends. */
#pragma once

#include "asm/machine.h"

#define CC_SHIELDED_RETURN_SLOT 0
#define CC_SHIELDED_RETURN_ADDRESS 8
#define CC_SHIELDED_VECTORS 16

#ifndef __ASSEMBLER__

typedef struct cc_shielded_call {
    uintptr_t *return_slot; /* null if the call did not come through the shield */
    uintptr_t return_address;
    uint64_t vectors[2][8];
} cc_shielded_call;

#if CC_STUB_LOSES_VECTORS

/* `helper` is the JIT's pointer to the stub. The runtime resets it whenever hooks are registered or
 * MONITOR_ENTERLEAVE changes, so call this again then. */
void cc_shield_raise(uintptr_t *helper);

/* A tailcall hook calls the first before all else, and the second after all else. */
cc_shielded_call cc_shield_begin(void);
void cc_shield_end(const cc_shielded_call *call);

/* Whether the registers hold anything that the stub would lose. */
bool cc_shield_is_needed(const cc_shielded_call *call);

#else

static inline void cc_shield_raise(const uintptr_t *helper)
{
    (void)helper;
}

static inline cc_shielded_call cc_shield_begin(void)
{
    return (cc_shielded_call){0};
}

static inline void cc_shield_end(const cc_shielded_call *call)
{
    (void)call;
}

static inline bool cc_shield_is_needed(const cc_shielded_call *call)
{
    (void)call;
    return false;
}

#endif
#endif
