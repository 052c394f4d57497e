#include "layer/watch/lock/identity.h"

#include <stdatomic.h>

#include "base/hash.h"

enum {
    GENERATIONS = 1 << 16
};

static _Atomic uint32_t generations[GENERATIONS];

static _Atomic uint32_t *generation_of(uintptr_t address)
{
    return &generations[(cc_mix(0, address) >> 32) % GENERATIONS];
}

cc_lock_id cc_id_by_address(uintptr_t address)
{
    return cc_mix(cc_mix(0, address), *generation_of(address)) | UINT64_C(1) << 63;
}

void cc_note_initialisation(uintptr_t address)
{
    ++*generation_of(address);
}
