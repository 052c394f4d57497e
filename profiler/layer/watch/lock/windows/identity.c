#include "layer/watch/lock/windows/identity.h"

#include "base/hash.h"
#include "layer/watch/lock/identity.h"
#include "os/windows/threading/threads.h"

enum {
    LOCK_SIZE = sizeof(void *),
    BITS = 64,
    SPAN = BITS * LOCK_SIZE,
    WORDS = 1 << 16,
    CACHED = 1 << 12,
};

/* A bit for each address that has had a lock. Addresses that are 32 MB apart share one. */
static _Atomic uint64_t marks[WORDS];
/* Two caches. A miss costs no more than a finding that is not made. */
static _Atomic uint64_t frames[CACHED], writers[CACHED];

static _Atomic uint64_t *marks_at(uintptr_t address)
{
    return &marks[address / SPAN % WORDS];
}

static uint64_t bit_of(uintptr_t address)
{
    return UINT64_C(1) << address / LOCK_SIZE % BITS;
}

/* Returns whether the cache lacked the value. */
static bool replace(_Atomic uint64_t *cache, uint64_t key, uint64_t value)
{
    _Atomic uint64_t *place = &cache[(cc_mix(0, key) >> 32) % CACHED];
    return *place != value && atomic_exchange(place, value) != value;
}

cc_lock_id cc_windows_lock_id(const cc_holder *own, const cc_setting *setting, const void *lock)
{
    uintptr_t address = (uintptr_t)lock;
    if (!cc_may_have_id(lock))
        *marks_at(address) |= bit_of(address);
    /* No frame of the subject's outlasts its callback, or its thread. */
    if (cc_is_on_own_stack(lock) &&
        replace(frames, address, cc_mix(own->number, own->life ? 0 : setting->visit)))
        cc_note_initialisation(address);
    return cc_id_by_address(address);
}

bool cc_may_have_id(const void *lock)
{
    return *marks_at((uintptr_t)lock) & bit_of((uintptr_t)lock);
}

void cc_note_new_memory(const void *start, size_t size)
{
    uintptr_t first = (uintptr_t)start;
    for (uintptr_t span = first - first % SPAN; span < first + size; span += SPAN) {
        for (uint64_t left = *marks_at(span); left; left &= left - 1) {
            uintptr_t address = span + (uintptr_t)__builtin_ctzll(left) * LOCK_SIZE;
            if (address - first < size)
                cc_note_initialisation(address);
        }
    }
}

void cc_note_srw_writer(cc_lock_id id)
{
    replace(writers, id, id);
}

cc_lock_mode cc_srw_reading_mode(cc_lock_id id)
{
    return writers[(cc_mix(0, id) >> 32) % CACHED] == id ? CC_QUEUED : CC_SHARED;
}
