/* The data of shield.S, and what a hook does with it. */
#include <stddef.h>

#include "asm/shield.h"
#include "os/thread.h"

_Static_assert(offsetof(cc_shielded_call, return_slot) == CC_SHIELDED_RETURN_SLOT &&
                   offsetof(cc_shielded_call, return_address) == CC_SHIELDED_RETURN_ADDRESS &&
                   offsetof(cc_shielded_call, vectors) == CC_SHIELDED_VECTORS &&
                   sizeof(cc_shielded_call) == CC_SHIELDED_VECTORS + CC_WIDE_SIZE,
               "shield.S knows the layout");

void cc_shield_entry(void);
void cc_shield_exit(void);

uintptr_t cc_shielded_stub;
/* Only on the way to the hook and back, since a hook may cause managed code to run. */
CC_THREAD_LOCAL cc_shielded_call cc_shielded;

void cc_shield_raise(uintptr_t *helper)
{
    uintptr_t stub = __atomic_load_n(helper, __ATOMIC_ACQUIRE);
    if (stub == (uintptr_t)cc_shield_entry)
        return;
    cc_shielded_stub = stub;
    __atomic_store_n(helper, (uintptr_t)cc_shield_entry, __ATOMIC_RELEASE);
}

cc_shielded_call cc_shield_begin(void)
{
    cc_shielded_call call = cc_shielded;
    cc_shielded.return_slot = NULL;
    return call;
}

void cc_shield_end(const cc_shielded_call *call)
{
    if (!call->return_slot)
        return;
    cc_shielded = *call;
    cc_shielded.return_slot = NULL;
    cc_shielded.return_address = *call->return_slot;
    *call->return_slot = (uintptr_t)cc_shield_exit;
}

bool cc_shield_is_needed(const cc_shielded_call *call)
{
    uint64_t beyond_64_bits = 0;
    for (size_t i = 1; i < sizeof call->vectors[0] / sizeof(uint64_t); i++)
        beyond_64_bits |= call->vectors[0][i] | call->vectors[1][i];
    return call->return_slot && beyond_64_bits != 0;
}
